"""Nobody holds both the full analysis and a ranked attempt on the same test set."""

from datetime import timedelta

import pytest

from tests.app.labels.readable import everything_readable
from tests.app.labels.steps import give_up, grant
from tests.app.teams.steps import form_team, join, set_phase
from tests.harness.data import case, emotions, write_tracks
from tests.harness.forms import form_on
from tests.harness.portal import BENCHMARK, CLOSES, PASSWORD, text_of

ACCEPT = {"data": {"accept_unranked": "true"}}
CHALLENGE = {"params": {"phase": "challenge"}}
PAGE = "/c/fera2011/tracks/emotion/leaderboard"


def has_analysis(receipt):
    return "confusion" in receipt["result"]["partitions"]["overall"]


def warnings_for(person, **options):
    return " ".join(person.upload("check", emotions(77), **options).json()["warnings"])


def test_a_deadline_shows_no_analysis_so_it_can_be_extended(contest):
    person = contest.person("a")
    person.scored(emotions(30))
    person.scored(case("au", "with-confidences.zip"), "au")
    contest.now = CLOSES
    signs = {'"confusion"', "Confusion matrix:", '"two_afc"', "2AFC by class"}

    def signs_shown():
        texts = [
            reply.text
            for path, reply in everything_readable(contest, person).items()
            if path not in ("/docs", "/openapi.json") and "format" not in path
        ]
        return {sign for sign in signs if any(sign in text for text in texts)}

    assert signs_shown() == set()
    set_phase(contest, "challenge", closes_at=BENCHMARK)
    assert person.scored(emotions(1))["unranked"] is None
    for track in ("au", "emotion"):
        give_up(person, track)
    assert signs_shown() == signs


def test_the_page_says_what_the_analysis_costs_and_then_shows_it(contest):
    person = contest.person("a")
    page = f"/submissions/{person.scored(case('emotion'))['id']}"
    assert "1 ranked attempt in “Challenge” and 2 ranked attempts in “Benchmark”" in person.text(
        page
    )
    contest.now = CLOSES
    assert "You give up 2 ranked attempts in “Benchmark”." in person.text(page)
    assert "It adds: Confusion matrix An interval for each partition" in person.text(page)
    shown = text_of(person.do(f"{page}/give-up"))
    assert "anger 24 16 6 1 8" in shown
    assert "Show the full analysis" not in shown
    assert "Confusion matrix" in person.get(f"{page}/latex").text


def test_after_giving_up_a_later_phase_lists_one_without_a_rank(contest):
    curious, patient = contest.person("curious"), contest.person("patient")
    for person in (curious, patient):
        person.scored(emotions(30))
    contest.now = BENCHMARK
    for _ in range(2):
        assert [(each["phase"], has_analysis(each)) for each in give_up(curious)] == [
            ("challenge", True)
        ]
    assert "without a rank" in warnings_for(curious)
    assert warnings_for(patient) == ""
    receipt = curious.scored(emotions(0))
    assert (receipt["unranked"], has_analysis(receipt)) == ("analysis", True)
    patient.scored(emotions(9))
    entries = contest.guest().board()["entries"]
    assert [(each["rank"], each["name"], each["unranked"]) for each in entries] == [
        (1, "patient", None),
        (None, "curious", "analysis"),
    ]
    page = contest.guest().text(PAGE)
    assert page.index("patient") < page.index("curious Unranked: sent after the full analysis")
    assert "listed without a rank" in curious.text(f"/submissions/{receipt['id']}")
    exported = patient.api("GET", "tracks/emotion/exports/leaderboard.json").json()
    assert [(each["rank"], each["unranked"]) for each in exported] == [
        (1, None),
        (None, "analysis"),
    ]
    assert curious.scored(case("au"), "au")["unranked"] is None


@pytest.mark.parametrize("ranking", ["best", "last"])
def test_an_unranked_submission_never_displaces_the_ranked_one(portal, ranking):
    set_phase(portal, "benchmark", ranking=ranking)
    person = portal.person("a")
    ranked = person.scored(emotions(30))["id"]
    give_up(person)
    unranked = person.scored(emotions(0))["id"]
    entries = person.board()["entries"]
    assert [(e["rank"], e["submission_id"]) for e in entries] == [(1, ranked), (None, unranked)]
    person.api("POST", f"tracks/emotion/submissions/{ranked}/withdraw")
    assert person.ranking() == [(None, "a")]


@pytest.mark.parametrize("more", ["grant", "higher limit", "new phase"])
def test_the_last_attempt_costs_no_later_rank(portal, more):
    person, organiser = portal.person("a"), portal.organiser()
    assert not has_analysis(person.scored(emotions(30)))
    assert not has_analysis(person.scored(emotions(20)))
    if more == "grant":
        grant(organiser, person, "benchmark")
    elif more == "higher limit":
        set_phase(portal, "benchmark", attempts=3)
    else:
        set_phase(portal, "benchmark", closes_at=CLOSES)
        new = {"slug": "b", "name": "B", "opens_at": "2030-03-01T04:00"}
        organiser.do("/admin/c/fera2011/phases/new", **new)
        portal.now = BENCHMARK
    assert person.scored(emotions(0))["unranked"] is None


@pytest.mark.parametrize("more", ["reopened", "extension"])
def test_a_closed_phase_that_can_be_entered_again_ranks_only_the_patient(contest, more):
    curious, patient = contest.person("curious"), contest.person("patient")
    organiser = contest.organiser()
    curious.scored(emotions(30))
    patient.scored(emotions(40))
    contest.now = CLOSES
    give_up(curious)
    if more == "reopened":
        set_phase(contest, "challenge", closes_at=CLOSES + timedelta(minutes=30))
    for person in (curious, patient):
        if more == "extension":
            grant(organiser, person, "challenge", ends_at="2030-03-01T03:30")
        person.scored(emotions(0 if person is curious else 9))
    assert organiser.ranking() == [(1, "patient"), (2, "curious"), (None, "curious")]


def test_a_check_from_before_giving_up_is_confirmed_as_unranked(portal):
    person = portal.person("a")
    person.scored(emotions(30))
    draft = person.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(0))})
    give_up(person)
    assert "without a rank" in person.text(draft.url.path)
    person.do(draft.url.path)
    assert person.ranking() == [(1, "a"), (None, "a")]


def test_whoever_is_in_the_team_when_one_member_asks_stays_unranked(contest):
    curious, mate = contest.person("curious"), contest.person("mate")
    page = f"/submissions/{mate.scored(emotions(30))['id']}"
    form_team(mate, curious)
    assert "The same goes for mate, also after leaving the team." in curious.text(page)
    assert has_analysis(give_up(curious)[0])
    assert curious.api("DELETE", "team").status_code == 200
    assert "without a rank" in contest.mails(mate.email)[-1].body
    assert has_analysis(mate.submissions()[0])
    refusal = mate.submit(emotions(0))
    assert (refusal.status_code, mate.attempts_left()) == (409, 1)
    assert mate.scored(emotions(0), **ACCEPT)["unranked"] == "analysis"


def test_a_former_teammates_entry_is_not_analysed_while_they_can_rank(contest):
    curious, mate = contest.person("curious"), contest.person("mate")
    page = f"/submissions/{mate.scored(emotions(30))['id']}"
    form_team(mate, curious)
    curious.api("DELETE", "team")
    assert curious.api("POST", "tracks/emotion/give-up").status_code == 409
    curious.scored(emotions(20))
    assert [has_analysis(each) for each in give_up(curious)] == [False, True]
    assert "its sender is no longer in your team" in curious.text(page)
    assert mate.scored(emotions(0))["unranked"] is None


def test_an_old_button_asks_again_if_the_analysis_now_costs_a_teammate_too(contest):
    a, b = contest.person("a"), contest.person("b")
    page = f"/submissions/{a.scored(emotions(30))['id']}"
    form = form_on(a, page, f"{page}/give-up")
    form_team(a, b)
    question = a.post(form.action, shown=form.values["shown"])
    assert (question.status_code, "The same goes for b" in text_of(question)) == (409, True)
    assert b.scored(emotions(0))["unranked"] is None


def test_an_old_confirm_page_asks_again_if_it_would_now_do_something_else(contest):
    a, b = contest.person("a"), contest.person("b")
    draft = a.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(0))}).url.path
    form = form_on(a, draft, draft)
    b.scored(emotions(30))
    form_team(b, a)
    set_phase(contest, "challenge", feedback="full")
    question = form.send()
    assert (question.status_code, a.attempts_left()) == (409, 1)
    assert "opened the page. This phase shows the full analysis at once" in text_of(question)
    assert "spends the last attempt of the team “Team”" in text_of(question)
    a.do(draft, shown=form.values["shown"])
    assert a.attempts_left() == 0


def test_someone_who_has_seen_it_joins_only_by_the_teams_leave_and_earlier_ranks_stay(contest):
    set_phase(contest, "benchmark", attempts=9)
    curious, other = contest.person("curious"), contest.person("other")
    curious.scored(emotions(30))
    contest.now = BENCHMARK
    give_up(curious)
    curious.scored(emotions(0))
    earlier = other.scored(emotions(9))["id"]
    form_team(other)
    refusal = join(other, curious)
    assert (refusal.status_code, "would take no new rank" in refusal.text) == (409, True)
    assert "You cannot join just now" in curious.text("/c/fera2011/team")
    assert "would then take no rank" in other.text("/c/fera2011/team")
    assert join(other, curious, accept_unranked=True).status_code == 200
    assert "without a rank" in contest.mails(other.email)[-1].body
    assert not any(has_analysis(each) for each in other.submissions())
    assert other.scored(emotions(1), **ACCEPT)["unranked"] == "analysis"
    assert other.ranking() == [(1, "Team"), (None, "Team")]
    assert other.board()["entries"][0]["submission_id"] == earlier


def test_deleting_the_account_and_registering_again_brings_no_rank_back(contest):
    person = contest.person("a")
    person.scored(emotions(30))
    contest.now = BENCHMARK
    give_up(person)
    person.do("/account/delete", password=PASSWORD)
    assert contest.person("a").scored(emotions(0), **ACCEPT)["unranked"] == "analysis"


def test_full_feedback_keeps_ranks_in_its_own_phase_only(contest):
    set_phase(contest, "challenge", feedback="full", attempts=3)
    person = contest.person("a")
    assert "in another phase is then listed without a rank" in warnings_for(person)
    for wrong in (30, 20):
        receipt = person.scored(emotions(wrong))
        assert (receipt["unranked"], has_analysis(receipt)) == (None, True)
    set_phase(contest, "challenge", feedback="rationed")
    assert person.scored(emotions(10), **ACCEPT)["unranked"] == "analysis"
    contest.now = BENCHMARK
    assert person.submit(emotions(0)).status_code == 409
    assert person.scored(emotions(0), **ACCEPT)["unranked"] == "analysis"


def test_full_feedback_does_not_open_an_earlier_phases_analysis_for_free(contest):
    set_phase(contest, "benchmark", feedback="full")
    person = contest.person("a")
    person.scored(emotions(30))
    contest.now = BENCHMARK
    assert has_analysis(person.scored(emotions(20)))
    assert not has_analysis(person.submissions(**CHALLENGE)[0])
    assert [has_analysis(each) for each in give_up(person, **CHALLENGE)] == [True, True]
    assert person.scored(emotions(0))["unranked"] == "analysis"


def test_there_is_nothing_to_give_up_without_a_submission(portal):
    person = portal.person("a")
    assert person.api("POST", "tracks/emotion/give-up").status_code == 409
    assert person.scored(emotions(1))["unranked"] is None


def test_the_analysis_can_still_be_had_once_the_ranking_is_final(contest):
    person, organiser = contest.person("a"), contest.organiser()
    person.scored(emotions(30))
    contest.now = CLOSES
    organiser.do("/admin/c/fera2011/phases/challenge/finalise")
    assert has_analysis(give_up(person)[0])
    assert organiser.ranking() == [(1, "a")]


def test_no_attempt_is_given_up_for_an_analysis_that_adds_nothing(empty_portal, tmp_path):
    track = write_tracks(tmp_path / "set", {"aus": "abaw-au"})["aus"]
    (tmp_path / "set" / "aus" / "subjects.csv").unlink()
    person = empty_portal.load(folder=tmp_path / "set").person("a")
    page = f"/submissions/{person.scored(track.predictions(0.5), 'aus')['id']}"
    assert "Show the full analysis" not in person.text(page)
    assert person.api("POST", "tracks/aus/give-up").status_code == 409
    assert person.scored(track.predictions(0.7), "aus")["unranked"] is None
