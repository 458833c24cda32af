"""An entry belongs to those who were behind it, whatever teams they are in later."""

from tests.app.leaderboard.test_entrants import ORGANISERS, PHASE, working_at
from tests.app.teams.steps import form_team, join
from tests.harness.data import emotions
from tests.harness.portal import CLOSES


def rank_of(person):
    tracks = person.api("GET", "status").json()["tracks"]
    return next(t["rank"] for t in tracks if (t["track"], t["phase"]) == ("emotion", "challenge"))


def test_changing_teams_after_the_deadline_changes_no_rank_or_institution(contest):
    places = {"founder": "Delft", "leaver": "Oulu", "joiner": "Geneva"}
    founder, leaver, joiner = (working_at(contest, *each) for each in places.items())
    organiser = contest.organiser()
    form_team(founder, leaver)
    founder.scored(emotions(1))
    joiner.scored(emotions(9))
    contest.now = CLOSES
    organiser.do(f"{PHASE}/leaderboard?public=true")
    assert leaver.api("DELETE", "team").status_code == 200
    assert join(founder, joiner).status_code == 200
    entries = organiser.board()["entries"]
    assert [entry["institution"] for entry in entries] == ["Delft; Oulu", "Geneva"]
    assert [rank_of(person) for person in (founder, leaver, joiner)] == [1, 1, 2]


def test_an_entry_keeps_its_rank_when_a_former_teammate_becomes_an_organiser(portal):
    person, mate, admin = portal.person("a"), portal.person("mate"), portal.organiser()
    person.scored(emotions(1))
    form_team(person, mate)
    assert mate.api("DELETE", "team").status_code == 200
    admin.do(ORGANISERS, email=mate.email)
    assert person.ranking() == [(1, "Team")]
