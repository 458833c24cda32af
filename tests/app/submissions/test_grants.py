"""Further attempts, extensions beyond the deadline, and taking them back."""

import re
from datetime import timedelta

import pytest

from tests.app.teams.steps import form_team, invite, set_phase
from tests.harness.data import emotions
from tests.harness.portal import BENCHMARK, CLOSES, text_of

END = CLOSES + timedelta(minutes=30)
DASHBOARD = "/c/fera2011/dashboard"


def page_of(person):
    return f"/admin/c/fera2011/participants/{person.id}"


def grant(organiser, person, end=None, round_="emotion/challenge", **fields):
    ends_at = f"{end:%Y-%m-%dT%H:%M}" if end else ""
    action = f"{page_of(person)}/grant"
    return organiser.post(action, round=round_, reason="Power cut", ends_at=ends_at, **fields)


def take_back_actions(organiser, person):
    return re.findall(r'action="([^"]+/take-back)"', organiser.get(page_of(person)).text)


@pytest.fixture
def late(contest):
    """An organiser, and someone who has missed the deadline."""
    people = contest.organiser(), contest.person("a")
    contest.now = CLOSES
    return people


def test_a_grant_after_the_deadline_needs_an_end_that_lies_ahead(contest, late):
    organiser, person = late
    for end in (None, CLOSES):
        assert grant(organiser, person, end).status_code == 422
    assert grant(organiser, person, END, "emotion/benchmark").status_code == 422
    assert not any("attempt" in mail.subject for mail in contest.mails(person.email))


def test_an_extension_is_one_attempt_for_one_entrant_and_track(contest, late):
    (organiser, person), other = late, contest.person("b")
    assert grant(organiser, person, END).status_code == 200
    assert "until 1 Mar 2030, 03:30 UTC" in contest.mails(person.email)[-1].body
    assert "You have an extension in “Challenge” until" in person.text(DASHBOARD)
    assert person.attempts_left() == 1
    assert other.submit(emotions(1)).status_code == 403
    assert "not accepted" in person.submit(b"nonsense").text
    draft = person.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(1))})
    assert "before 1 Mar 2030, 03:30 UTC" in text_of(draft)
    person.do(draft.url.path)
    assert person.submit(emotions(2)).status_code == 403
    assert organiser.ranking() == [(1, "a")]
    assert take_back_actions(organiser, person) == []


@pytest.mark.parametrize(("seconds", "status"), [(-1, 201), (0, 403)])
def test_an_extension_ends_at_its_time_in_the_phases_zone(contest, late, seconds, status):
    organiser, person = late
    set_phase(contest, "challenge", time_zone="Asia/Tokyo")
    grant(organiser, person, END + timedelta(hours=9))
    contest.now = END + timedelta(seconds=seconds)
    assert person.submit(emotions(1)).status_code == status


def test_an_extension_into_a_phase_on_the_same_test_set_is_asked_about(contest, late):
    organiser, person = late
    question = grant(organiser, person, BENCHMARK + timedelta(minutes=1))
    assert (question.status_code, "same test set" in question.text) == (409, True)
    assert person.submit(emotions(1)).status_code == 403


def test_joining_a_team_with_an_extension_pools_that_round(contest):
    organiser, a, b = contest.organiser(), contest.person("a"), contest.person("b")
    form_team(a)
    a.scored(emotions(5))
    contest.now = CLOSES
    grant(organiser, a, END)
    invitation = invite(a, b)
    assert b.api("GET", "team").json()["received"][0]["attempts_spent"] == 1
    b.api("POST", f"team/invitations/{invitation}/accept")
    assert b.scored(emotions(4))["attempt"] == 2
    assert a.submit(emotions(3)).status_code == 403


def test_a_grant_is_taken_back_only_while_it_is_unspent(contest):
    organiser, person = contest.organiser(), contest.person("a")
    for _ in range(2):
        grant(organiser, person)
    first, second = take_back_actions(organiser, person)
    for wrong in range(3):
        person.scored(emotions(wrong))
    organiser.do(second)
    assert person.attempts_left() == 0
    assert "taken back" in contest.mails(person.email)[-1].subject
    assert organiser.post(first).status_code == 409
    assert "attempt.taken_back" in organiser.text("/admin/audit")


def test_an_extension_that_is_taken_back_closes_the_round_again(late):
    organiser, person = late
    grant(organiser, person, END)
    organiser.do(*take_back_actions(organiser, person))
    assert person.submit(emotions(1)).status_code == 403


def test_an_extension_is_usable_by_a_team_that_formed_after_the_deadline(contest):
    organiser, a, b = contest.organiser(), contest.person("a"), contest.person("b")
    for sender, wrong in ((a, 1), (b, 2), (b, 3)):
        sender.scored(emotions(wrong))
    contest.now = CLOSES
    form_team(a, b)
    grant(organiser, a, END)
    assert [a.submit(emotions(wrong)).status_code for wrong in (4, 5)] == [201, 403]


def test_an_extension_that_is_used_before_the_deadline_is_spent(contest):
    set_phase(contest, "challenge", attempts=1)
    organiser, person = contest.organiser(), contest.person("a")
    grant(organiser, person, END)
    person.scored(emotions(2))
    assert len(take_back_actions(organiser, person)) == 1
    second = person.scored(emotions(1))
    assert f"Spent on #{second['id']}" in organiser.text(page_of(person))
    contest.now = CLOSES
    assert "extension" not in person.text(DASHBOARD)
    assert person.submit(emotions(3)).status_code == 403
    contest.now = END
    assert "2 of 2 attempts used" in person.text(DASHBOARD)


def test_a_granted_attempt_can_be_spent_whatever_the_daily_limit(contest):
    set_phase(contest, "challenge", attempts=5, attempts_per_day=1)
    organiser, person = contest.organiser(), contest.person("a")
    person.scored(emotions(3))
    assert "No They read: The day's attempts are spent" in organiser.text(page_of(person))
    grant(organiser, person)
    assert "Upload predictions: Emotions" in person.text(DASHBOARD)
    assert [person.submit(emotions(wrong)).status_code for wrong in (2, 1)] == [201, 409]


def test_a_granted_attempt_can_be_spent_under_a_lowered_limit(contest):
    organiser, person = contest.organiser(), contest.person("a")
    for wrong in (4, 3):
        person.scored(emotions(wrong))
    set_phase(contest, "challenge", attempts=1)
    grant(organiser, person)
    assert len(take_back_actions(organiser, person)) == 1
    assert [person.submit(emotions(wrong)).status_code for wrong in (2, 1)] == [201, 409]


def test_nothing_is_granted_that_could_not_be_used(contest, late):
    organiser, person = late
    set_phase(contest, "challenge", team_size=1)
    form_team(person, contest.person("b"))
    assert "could not use it" in text_of(grant(organiser, person, END))
    assert take_back_actions(organiser, person) == []
    assert 'value="emotion/challenge"' in organiser.get(page_of(person)).text
    organiser.do("/admin/c/fera2011/phases/challenge/finalise")
    options = re.findall(r'<option value="([^"]+)"', organiser.get(page_of(person)).text)
    assert options == ["au/benchmark", "emotion/benchmark"]


def test_a_grant_that_lets_a_team_form_is_spent_by_that(contest):
    organiser, a, b = contest.organiser(), contest.person("a"), contest.person("b")
    for sender, wrong in ((a, 1), (b, 2), (b, 3)):
        sender.scored(emotions(wrong))
    grant(organiser, a)
    form_team(a, b)
    assert (a.attempts_left(), take_back_actions(organiser, a)) == (0, [])
