"""What entries must come with, the table of all tracks, and the public site opened from disk."""

from tests.app.papers.test_papers import upload
from tests.app.teams.steps import form_team, join, set_phase
from tests.browser.audit import Audit
from tests.harness.data import case, emotions, files_in

ADMIN = "/admin/c/fera2011"


def test_the_downloaded_site_works_without_the_server(stage, tmp_path):
    portal, audit = stage.portal.load(), Audit()
    a, b, c = (portal.person(handle, name=f"Person {handle}") for handle in "abc")
    form_team(a, b, name="The Long Faces")
    a.scored(emotions(9), data={"method": "Small net"})
    a.scored(case("au"), "au")
    c.scored(emotions(4))
    organiser = portal.organiser()
    organiser.do(f"{ADMIN}/tracks/emotion/quoted", name="Baseline", score=0.56)
    browser = stage.logged_in(organiser)
    browser.open(f"{ADMIN}/phases")
    audit.check(browser.page, "results-phases")
    for name, content in files_in(browser.download("Download the public site")).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    browser.follow("all tracks")
    audit.check(browser.page, "results-all-tracks")
    served = browser.table("All tracks")
    assert [row[0] for row in served] == ["The Long Faces", "Person c", "Baseline"]

    reader = stage.guest(offline=True)
    reader.open((tmp_path / "fera2011-site/index.html").as_uri())
    reader.follow("See the leaderboard", "Emotions", "joy")
    reader.sees("Small net")
    reader.follow("All tracks")
    assert reader.table("All tracks") == served
    assert (
        reader.page.evaluate("getComputedStyle(document.querySelector('tbody th')).position")
        == "sticky"
    )
    assert audit.faults == []


def test_an_entrant_completes_an_entry_and_an_organiser_checks_it(stage):
    portal, audit = stage.portal.load(), Audit()
    set_phase(portal, "benchmark", needs_description=True, needs_code=True, needs_paper=True)
    a, b, c = (portal.person(handle, name=f"Person {handle}") for handle in "abc")
    form_team(a, name="The Long Faces")
    for author in (a, b):
        upload(author, "Small nets for long faces")
    join(a, b)
    for sender, wrong in ((a, 9), (c, 4)):
        sender.scored(emotions(wrong), data={"method": "Small net"})
    entrant, organiser = stage.logged_in(a), stage.logged_in(portal.organiser())
    entrant.open("/c/fera2011/dashboard")
    audit.check(entrant.page, "required-dashboard")
    entrant.follow("Complete the entry")
    audit.check(entrant.page, "required-result")
    entrant.send("Save the description", {"Link to the code": "https://example.org/old"})
    organiser.open("/submissions/1")
    entrant.send("Save the description", {"Link to the code": "https://example.org/code"})
    organiser.press("Mark as checked")
    organiser.sees("changed after you opened the page")
    audit.check(organiser.page, "required-stale")
    organiser.press("Mark as checked")
    for page in ("phases/benchmark/edit", "papers", "announcements", "tracks/emotion/results"):
        organiser.open(f"{ADMIN}/{page}")
        audit.check(organiser.page, f"required-{page.rpartition('/')[2]}")
    assert organiser.table("What the entries come with")[1][1:] == ["A description", "checked"]
    assert audit.faults == []
