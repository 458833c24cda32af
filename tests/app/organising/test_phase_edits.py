"""Editing a phase: old forms, changes that take effect at once, and settings that contradict."""

from datetime import timedelta

import pytest

from tests.harness.data import emotions
from tests.harness.forms import form_on
from tests.harness.portal import OPENS, RELEASE, TWO_PHASES, text_of

PHASES = "/admin/c/fera2011/phases"
EDIT = f"{PHASES}/challenge/edit"


def state_for(person):
    return person.api("GET", "status").json()["tracks"][0]["state"]


def test_an_old_form_neither_reopens_a_phase_nor_hides_its_leaderboard(contest):
    organiser, person = contest.organiser(), contest.person("a")
    form = form_on(organiser, EDIT)
    contest.now += timedelta(minutes=5)
    organiser.do(f"{PHASES}/challenge/close")
    organiser.do(f"{PHASES}/challenge/leaderboard?public=true")
    refusal = form.send(name="Main round")
    assert refusal.status_code == 409
    assert "Deadline: It is now “2030-03-01T02:05”" in text_of(refusal)
    assert "Saved" not in text_of(refusal)
    assert "The phase is saved" in text_of(form_on(organiser, refusal).send())
    assert "Main round" in organiser.text(PHASES)
    assert state_for(person) == "closed"
    assert contest.guest().board()["entries"] == []


def test_a_form_that_was_refused_for_a_slip_is_still_known_to_be_old(contest):
    organiser = contest.organiser()
    form = form_on(organiser, EDIT)
    form_on(organiser, EDIT).send(attempts=5)
    refusal = form.send(name=" ")
    assert refusal.status_code == 422
    assert form_on(organiser, refusal).send(name="Mended").status_code == 409


def test_a_deadline_in_the_past_closes_the_phase_only_when_agreed_to(contest):
    organiser, person = contest.organiser(), contest.person("a")
    contest.now = RELEASE + timedelta(minutes=30)
    question = form_on(organiser, EDIT).send(closes_at="2030-03-01T02:10")
    assert "Close “Challenge” at once" in text_of(question)
    assert state_for(person) == "open"
    form_on(organiser, question, EDIT).send()
    assert state_for(person) == "closed"


def test_another_zone_does_not_release_the_test_data_unasked(empty_portal):
    empty_portal.load(TWO_PHASES).now = OPENS
    organiser, person = empty_portal.organiser(), empty_portal.person("a")
    question = form_on(organiser, EDIT).send(time_zone="Asia/Tokyo", closes_at="2030-03-01T12:30")
    assert "Release at once the au test set “main”, the emotion test set" in text_of(question)
    assert person.api("GET", "tracks/emotion/downloads/test").status_code == 403


def test_withheld_scores_and_a_public_leaderboard_are_refused_together(contest):
    organiser = contest.organiser()
    refusal = form_on(organiser, EDIT).send(feedback="none", leaderboard="public")
    assert refusal.status_code == 422
    question = form_on(organiser, EDIT).send(feedback="none")
    assert form_on(organiser, question, EDIT).send().status_code == 200
    assert organiser.post(f"{PHASES}/challenge/leaderboard?public=true").status_code == 422
    contest.now += timedelta(hours=1)
    organiser.do(f"{PHASES}/challenge/leaderboard?public=true")
    assert form_on(organiser, EDIT).send(closes_at="2030-03-01T03:30").status_code == 422


@pytest.mark.parametrize("page", [EDIT, f"{PHASES}/new"])
def test_a_test_set_is_chosen_from_those_that_exist(contest, page):
    form = form_on(contest.organiser(), page)
    assert [each["tag"] for each in form.inputs if each["name"] == "test_set"] == ["select"]
    refusal = form.send(name="N", slug="n", opens_at="2030-01-01T00:00", test_set="mian")
    assert "There is no such test set" in text_of(refusal)


def test_organisers_are_told_who_can_no_longer_rank(contest):
    organiser, person = contest.organiser(), contest.person("a")
    person.scored(emotions(1))
    assert "without a rank" not in organiser.text(PHASES)
    person.api("POST", "tracks/emotion/give-up")
    assert "Emotions: 1 person has seen the full analysis" in organiser.text(PHASES)
