"""A phase with a public and a private part, as its organiser and an entrant go through it."""

from datetime import timedelta

from tests.app.parts.steps import ADMIN, load, phase, send
from tests.browser.audit import Audit
from tests.harness.portal import BENCHMARK, CLOSES

BOARD = "/c/fera2011/tracks/emotion/leaderboard"


def test_from_the_setting_to_the_private_ranking(stage):
    toml = phase(private_part="off") + phase("benchmark", BENCHMARK, None)
    portal, audit = load(stage.portal, toml), Audit()
    organiser = stage.logged_in(portal.organiser())
    organiser.open("/admin")
    organiser.sees("Emotions in “Challenge” can be probed")
    audit.check(organiser.page, "parts-overview")
    organiser.open(f"{ADMIN}/phases/challenge/edit")
    audit.check(organiser.page, "parts-phase")
    organiser.send("Save the phase", {"Private part": "If the ranking could be probed"})
    organiser.press("Yes, go ahead")

    tuned, sound = portal.person("tuned", name="Tuned lab"), portal.person("sound", name="Sound")
    first, *_ = (send(tuned, wrong, 40 - wrong) for wrong in (20, 5, 0))
    send(sound, 10, 10, data={"method": "Small net"})
    entrant = stage.logged_in(tuned)
    entrant.open(f"/submissions/{first['id']}")
    audit.check(entrant.page, "parts-result")
    entrant.press("Choose this entry")
    entrant.insist("Show the full analysis")
    entrant.sees("Take the choice back", "Confusion matrix: overall, public part")
    for name, path in (("dashboard", "/c/fera2011/dashboard"), ("public-board", BOARD)):
        entrant.open(path)
        entrant.sees("public part")
        audit.check(entrant.page, f"parts-{name}")
    organiser.open(f"{ADMIN}/tracks/emotion/results")
    assert len(organiser.table("Public and private scores")) == 2
    audit.check(organiser.page, "parts-gap")

    portal.now = CLOSES + timedelta(minutes=1)
    entrant.open(BOARD)
    rows = entrant.table("Leaderboard")
    assert [(row[1], row[4]) for row in rows] == [("Sound", "▲\xa01"), ("Tuned lab", "▼\xa01")]
    audit.check(entrant.page, "parts-private-board")
    entrant.open(f"/submissions/{first['id']}")
    audit.check(entrant.page, "parts-private-result")

    portal.now = BENCHMARK
    send(tuned, 3, 3)
    send(sound, 4, 4)
    entrant.open("/c/fera2011/dashboard")
    entrant.follow("See your latest entry")
    entrant.page.get_by_text("Choose this entry…").click()
    audit.check(entrant.page, "parts-benchmark-choice")
    entrant.press("Yes, score it on the private part")
    entrant.follow("Leaderboard")
    entrant.sees("no entry is chosen")
    audit.check(entrant.page, "parts-benchmark-board")
    assert audit.faults == []
