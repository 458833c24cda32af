"""A phase can require a description, a link to the code and a paper."""

import re

import pytest

from tests.app.papers.test_papers import upload
from tests.app.teams.steps import form_team, set_phase
from tests.harness.data import emotions
from tests.harness.forms import form_on
from tests.harness.portal import CLOSES, text_of

ADMIN, DASHBOARD = "/admin/c/fera2011", "/c/fera2011/dashboard"
ALL = dict.fromkeys(("needs_description", "needs_code", "needs_paper"), True)
CODE = {"code_url": "https://example.org/code"}


def next_step(person):
    return person.api("GET", "status").json()["next_step"]


def test_requiring_more_is_asked_about_and_announced(contest):
    organiser, edit = contest.organiser(), f"{ADMIN}/phases/challenge/edit"
    asked = form_on(organiser, edit).send(needs_code="true", needs_paper="true")
    assert "Require a link to the code and a paper of each entry" in text_of(asked)
    form_on(organiser, asked, field="_confirmed").send()
    assert "must come with a link to the code and a paper" in contest.guest().text("/")
    form = form_on(organiser, edit)
    del form.values["needs_code"], form.values["needs_paper"]
    assert form.send().status_code == 200
    assert "must come with" not in contest.guest().text("/")


def test_an_entrant_is_led_to_complete_the_entry_that_ranks(contest):
    set_phase(contest, "challenge", **ALL)
    person = contest.person("a")
    best = person.scored(emotions(1))["id"]
    person.scored(emotions(9), data={"method": "Other", "description": "Worse"} | CODE)
    assert "lacks a description, a link to the code and a paper" in next_step(person)
    assert f"/submissions/{best}#about" in person.get(DASHBOARD).text
    assert "Other Lacks a paper" in person.text(DASHBOARD)
    contest.now, page = CLOSES, f"/submissions/{best}"
    saved = form_on(person, page, f"{page}/details").send(description="A net", **CODE)
    assert "This entry lacks a paper," in text_of(saved)
    assert "lacks a paper," in next_step(person)
    upload(person, "Paper")
    assert "lack" not in (person.text(DASHBOARD) + person.text(page)).lower()


@pytest.mark.parametrize("better", [1, 9])
def test_the_hint_does_not_tell_which_hidden_score_is_better(contest, better):
    set_phase(contest, "challenge", feedback="none", needs_code=True)
    person = contest.person("a")
    last = [person.scored(emotions(wrong))["id"] for wrong in (better, 10 - better)][-1]
    assert f"/submissions/{last}#about" in person.get(DASHBOARD).text


def test_finalising_lists_who_lacks_what(contest):
    set_phase(contest, "challenge", **ALL)
    bare, linked, mate, sender, unwritten = map(contest.person, ("bare", "linked", "m", "s", "u"))
    described = {"description": "A net"} | CODE
    form_team(mate, sender)
    upload(mate, "Paper")
    bare.scored(emotions(1))
    linked.scored(emotions(2), data=described | {"paper_url": "https://example.org/paper"})
    sender.scored(emotions(3), data=CODE)
    unwritten.scored(emotions(4), data=described)
    contest.now, organiser = CLOSES, contest.organiser()
    asked = text_of(organiser.post(f"{ADMIN}/phases/challenge/finalise"))
    assert re.findall(r"Rank in Emotions without (.*?)\.", asked) == [
        "a description, a link to the code and a paper: bare",
        "a description: Team",
        "a paper: u",
    ]
    results = organiser.text(f"{ADMIN}/tracks/emotion/results?phase=challenge")
    assert "linked Rank 2 Nothing Not checked Team Rank 3 A description" in results
    organiser.do(f"{ADMIN}/phases/challenge/finalise")
    assert len(organiser.ranking(params={"phase": "challenge"})) == 4


def test_only_an_organiser_marks_code_and_only_the_code_that_they_saw(portal):
    person, organiser, guest = portal.person("a"), portal.organiser(), portal.guest()
    number = person.scored(emotions(1), data=CODE)["id"]
    page, api = f"/submissions/{number}", f"tracks/emotion/submissions/{number}"
    mark = f"{page}/code?checked=true"

    def is_checked():
        return guest.api("GET", "tracks/emotion/exports/leaderboard.json").json()[0]["code_checked"]

    assert person.post(mark).status_code == 403
    old_page = form_on(organiser, page, mark)
    form_on(organiser, page, mark).send()
    assert "Code , checked" in guest.text("/c/fera2011/tracks/emotion/leaderboard")
    person.api("PATCH", api, json=CODE | {"description": "More"})
    assert is_checked()
    assert not person.scored(emotions(2))["code_checked"]
    person.api("PATCH", api, json={"code_url": "https://example.org/other"})
    assert old_page.send().status_code == 409
    assert not is_checked()
