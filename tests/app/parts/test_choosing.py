"""Which entries are scored on the private part, and when that shows."""

import csv
import io
from datetime import timedelta

import pytest

from tests.app.labels.steps import give_up, grant
from tests.app.parts.steps import (
    ADMIN,
    PRIVATE,
    PUBLIC,
    act,
    answers,
    choices,
    load,
    phase,
    score_on,
    send,
    shown_privately,
)
from tests.harness.data import files_in, zipped
from tests.harness.portal import BENCHMARK, CLOSES, OPENS, text_of, without_nonces

HOUR = timedelta(hours=1)
BOARD = "/c/fera2011/tracks/emotion/leaderboard"


@pytest.fixture
def divided(empty_portal):
    return load(empty_portal)


@pytest.fixture
def benchmark(empty_portal):
    return load(empty_portal, phase("benchmark", closes_at=None))


def team_up(host, guest):
    host.do("/c/fera2011/team", name="Team")
    host.do("/c/fera2011/team/invitations", email=guest.email)
    (invitation,) = guest.api("GET", "team").json()["received"]
    return guest.api("POST", f"team/invitations/{invitation['id']}/accept")


def test_the_public_part_orders_the_board_until_the_close_and_then_the_private_one(divided):
    tuned, sound, guest = divided.person("tuned"), divided.person("sound"), divided.guest()
    receipt = send(tuned, 0, 30)
    send(sound, 10, 10)
    assert (receipt["part"], receipt["private_result"]) == ("public", None)
    assert receipt["result"]["score"] == 1
    manifest = tuned.api("GET", "tracks/emotion/manifest").json()
    assert receipt["result"]["signature"] == manifest["signature"] + "|part:public"
    assert guest.ranking() == [(1, "tuned"), (2, "sound")]
    assert guest.api("GET", "tracks/emotion/leaderboard?part=private").status_code == 403
    assert "ranked 1 of 2 on the public part" in tuned.text("/c/fera2011/dashboard")

    divided.now = CLOSES
    keys = ("name", "score", "public_score", "move")
    assert [tuple(map(each.get, keys)) for each in guest.board()["entries"]] == [
        ("sound", score_on(PRIVATE, answers(10, 10)), score_on(PUBLIC, answers(10, 10)), 1),
        ("tuned", score_on(PRIVATE, answers(0, 30)), 1, -1),
    ]
    assert guest.ranking(params={"part": "public"}) == [(1, "tuned"), (2, "sound")]
    assert "▲ 1" in guest.text(BOARD)
    table = guest.api("GET", "tracks/emotion/exports/leaderboard.csv").content.decode("utf-8-sig")
    assert [row["move"] for row in csv.DictReader(io.StringIO(table))] == ["1", "-1"]
    assert "private part" in guest.api("GET", "tracks/emotion/exports/leaderboard.tex").text
    latex = tuned.get(f"/submissions/{receipt['id']}/latex").text
    assert "the private part" in latex and "the public part" in latex


def test_the_two_best_are_chosen_unless_the_entrant_chooses_others(divided):
    person = divided.person("a")
    worst, best, third, second = (send(person, wrong, 40 - wrong) for wrong in (30, 0, 20, 10))
    assert choices(person) == [None, "default", None, "default"]
    assert act(person, "choose", worst).json()["choice"] == "own"
    assert choices(person) == ["own", "default", None, None]
    person.do(f"/submissions/{third['id']}/choose")
    assert "first take a choice back" in act(person, "choose", second).json()["detail"]
    assert "first take a choice back" in person.text(f"/submissions/{second['id']}")
    act(person, "unchoose", third)
    act(person, "withdraw", best)
    assert choices(person) == ["own", None, None, "default"]
    assert act(person, "choose", best).status_code == 409
    assert act(divided.person("b"), "choose", third).status_code == 404

    divided.now = CLOSES
    assert shown_privately(person) == [1, 4]
    assert person.board()["entries"][0]["submission_id"] == worst["id"]


def test_nothing_after_the_close_shows_a_third_private_score(divided):
    person, organiser = divided.person("a"), divided.organiser()
    first, second, third = (send(person, wrong, 20 - wrong) for wrong in (0, 5, 10))
    divided.now = CLOSES
    assert act(person, "choose", third).status_code == 409
    act(person, "withdraw", first)
    organiser.do(f"/submissions/{second['id']}/status/disqualified", reason="Copied")
    load(divided, labels=answers(10, 0))  # under these labels the third is the best
    organiser.do(f"{ADMIN}/labels/1/2")
    assert person.submissions()[2]["result"]["score"] == 1
    assert shown_privately(person) == [1, 2]
    (entry,) = person.board()["entries"]
    assert (entry["rank"], entry["score"], entry["unranked"]) == (None, None, "not_chosen")


def test_an_entry_that_is_reinstated_after_the_close_takes_a_free_choice(divided):
    person, organiser = divided.person("a"), divided.organiser()
    status = f"/submissions/{send(person, 1, 1)['id']}/status"
    organiser.do(f"{status}/disqualified", reason="A mistake")
    divided.now = CLOSES
    organiser.do(f"{status}/reinstated")
    assert person.ranking() == [(1, "a")]


def test_an_extension_adds_its_entry_and_frees_no_choice(divided):
    person, organiser = divided.person("a"), divided.organiser()
    *_, third = (send(person, wrong, 9) for wrong in (0, 5, 10))
    divided.now = CLOSES
    grant(organiser, person, "challenge", ends_at=(CLOSES + HOUR).isoformat()[:16])
    assert act(person, "choose", third).status_code == 409
    assert send(person, 20, 0)["private_result"]["score"] == 1
    assert shown_privately(person) == [1, 2, 4]
    assert person.board()["entries"][0]["score"] == 1


def test_reopening_asks_and_hides_the_private_scores_again(divided):
    person, organiser = divided.person("a"), divided.organiser()
    send(person, 1, 1)
    divided.now = CLOSES
    form = {"slug": "challenge", "name": "Challenge", "attempts": 50, "leaderboard": "public"}
    form |= {"opens_at": OPENS.isoformat(), "closes_at": (CLOSES + HOUR).isoformat()}
    edit = f"{ADMIN}/phases/challenge/edit"
    assert "have seen the private scores" in text_of(organiser.post(edit, **form))
    organiser.do(edit, **form)
    assert (shown_privately(person), person.board()["part"]) == ([], "public")
    organiser.do(edit, **form | {"closes_at": ""})
    assert (choices(person), person.ranking()) == ([None], [(None, "a")])


def test_where_the_last_entry_ranks_the_latest_two_are_chosen(empty_portal):
    person = load(empty_portal, phase(ranking="last")).person("a")
    *_, last = (send(person, wrong, wrong) for wrong in (0, 5, 10))
    assert choices(person) == [None, "default", "default"]
    empty_portal.now = CLOSES
    assert person.board()["entries"][0]["submission_id"] == last["id"]


def test_without_feedback_the_defaults_do_not_tell_which_entries_are_best(empty_portal):
    person = load(empty_portal, phase(feedback="none", leaderboard="hidden")).person("a")
    page = f"/submissions/{send(person, 10, 0)['id']}"
    before = without_nonces(person.get(page).text)
    for wrong in (5, 0):
        send(person, wrong, 0)
    assert choices(person) == [None] * 3
    assert without_nonces(person.get(page).text) == before
    empty_portal.now = CLOSES
    assert shown_privately(person) == [2, 3]


def test_a_new_team_has_two_choices_between_its_members(divided):
    host, guest = divided.person("host"), divided.person("guest")
    for person, wrong in ((host, 1), (host, 4), (guest, 2), (guest, 3)):
        act(person, "choose", send(person, wrong, 0))
    team_up(host, guest)
    assert choices(host) == ["own", None, "own", None]
    guest.do("/c/fera2011/team/leave")
    divided.now = CLOSES
    assert shown_privately(host) == shown_privately(guest) == [1, 1]


def test_in_a_benchmark_a_choice_is_scored_at_once_and_twice_in_all(benchmark):
    person = benchmark.person("a")
    first, second, third = (send(person, wrong, 20 - wrong) for wrong in (0, 5, 10))
    (entry,) = person.board()["entries"]
    assert (entry["rank"], entry["score"], entry["public_score"]) == (None, None, 1)
    assert "until you choose an entry" in person.api("GET", "status").json()["next_step"]
    for _ in range(2):
        private = act(person, "choose", first).json()["private_result"]
    assert private["score"] == score_on(PRIVATE, answers(0, 20))
    assert "your last choice, for good" in person.text(f"/submissions/{second['id']}")
    person.do(f"/submissions/{second['id']}/choose")
    act(person, "withdraw", first)
    assert act(person, "unchoose", second).status_code == 409
    assert "choices are spent" in act(person, "choose", third).json()["detail"]
    assert person.board()["entries"][0]["submission_id"] == second["id"]
    benchmark.now += HOUR
    benchmark.organiser().do(f"{ADMIN}/phases/benchmark/close")
    benchmark.now += HOUR
    assert shown_privately(person) == [1, 2]


def test_teaming_up_in_a_benchmark_gains_no_choice(benchmark):
    one, other, newcomer = map(benchmark.person, ("one", "other", "newcomer"))
    for person, wrong in ((one, 1), (one, 2), (other, 3)):
        act(person, "choose", send(person, wrong, 0))
    spare = send(newcomer, 4, 0)
    assert "3 entries scored on the private part" in team_up(one, other).json()["detail"]
    one.do("/c/fera2011/team/leave")
    assert team_up(one, newcomer).status_code == 200
    newcomer.do("/c/fera2011/team/leave")
    assert act(newcomer, "choose", spare).status_code in (403, 409)


def test_the_full_analysis_of_the_public_part_costs_a_rank_only_on_the_whole_set(empty_portal):
    later = phase("later", BENCHMARK, None, private_part="off")
    person = load(empty_portal, phase() + later).person("a")
    page = person.text(f"/submissions/{send(person, 5, 5)['id']}")
    assert "costs you no rank in this phase" in page
    assert "You give up 50 ranked attempts in “Later”." in page
    (shown,) = give_up(person)
    assert sum(map(sum, shown["result"]["partitions"]["overall"]["confusion"])) == len(PUBLIC)
    assert send(person, 0, 0)["unranked"] is None
    empty_portal.now = CLOSES
    assert person.ranking() == [(1, "a")]
    for receipt in give_up(person):
        assert "confusion" not in receipt["private_result"]["partitions"]["overall"]
    empty_portal.now = BENCHMARK
    unranked = send(person, 1, 1, data={"accept_unranked": True})
    assert (unranked["unranked"], unranked["feedback"]) == ("analysis", "classes")


def test_organisers_see_both_scores_and_the_gap_before_the_close(divided):
    organiser, receipt = divided.organiser(), send(divided.person("a"), 0, 30)
    private = score_on(PRIVATE, answers(0, 30))
    baseline = {"file": ("b.zip", zipped(answers(20, 20)))}
    organiser.do(f"{ADMIN}/tracks/emotion/references", baseline, name="Base")
    assert f"{1 - private:.4f} better" in organiser.text(f"{ADMIN}/tracks/emotion/results")
    for page in (f"/submissions/{receipt['id']}", "/admin/submissions", f"{BOARD}?part=private"):
        assert f"{private:.4f}" in organiser.text(page)
    videos = organiser.get(f"{ADMIN}/tracks/emotion/submissions/{receipt['id']}/videos")
    assert len(videos.text.splitlines()) == 1 + len(PUBLIC + PRIVATE)
    table = files_in(organiser.get(f"{ADMIN}/archive").content)["submissions.csv"]
    (row,) = csv.DictReader(io.StringIO(table.decode("utf-8-sig")))
    assert (round(float(row["score"]), 4), float(row["public_score"])) == (private, 1)
