"""Who can join a team, what it costs, and what they then see."""

import pytest

from tests.app.teams.steps import form_team, invite, join, set_phase
from tests.harness.data import case, emotions
from tests.harness.forms import form_on
from tests.harness.portal import BENCHMARK, CLOSES

TEAM = "/c/fera2011/team"


@pytest.fixture
def people(contest):
    return [contest.person(handle) for handle in "abc"]


@pytest.fixture
def parted(people):
    """Two people have submitted, pooled and parted, and the first has founded a new team."""
    a, b, _ = people
    entries = a.scored(emotions(5)), b.scored(emotions(4))
    form_team(a, b)
    for each in (a, b):
        assert each.api("DELETE", "team").status_code == 200
    form_team(a, name="Next")
    return entries


def test_a_strangers_entry_is_charged_but_not_shown(people, parted):
    (a, b, c), (own, strangers) = people, parted
    assert join(a, c).status_code == 200
    assert c.attempts_left() == 0
    assert [each["id"] for each in c.submissions()] == [own["id"]]
    for path in ("", "/file", "/latex"):
        address = f"/submissions/{strangers['id']}{path}"
        assert [each.get(address).status_code for each in (a, b, c)] == [200, 200, 404]
    assert c.api("GET", f"tracks/emotion/submissions/{strangers['id']}").status_code == 404
    assert c.submit(emotions(4)).status_code == 409
    report = c.upload("check", emotions(4)).json()
    assert (report["scored_before"], report["warnings"]) == ([], [])
    assert "Not listed: 1 attempt in Emotions" in c.text("/c/fera2011/dashboard")


def test_an_entry_is_shown_once_its_sender_joins(people, parted):
    a, b, c = people
    join(a, c)
    join(a, b)
    assert [each["sent_by"] for each in c.submissions()] == ["a", "b"]


def test_an_invitation_states_the_true_cost(people, parted):
    a, b, c = people
    invite(a, b)
    invite(a, c)
    costs = [each.api("GET", "team").json()["received"][0]["attempts_spent"] for each in (b, c)]
    assert costs == [0, 2]
    assert "Joining costs you 2 attempts" in c.text(TEAM)
    assert "2 in Emotions, Challenge" in c.text(TEAM)


def test_an_old_invitation_page_asks_before_it_costs_more_than_it_said(people):
    a, b, _ = people
    form_team(a)
    invite(a, b)
    form = form_on(b, TEAM, f"{TEAM}/invitations/1/accept")
    a.scored(emotions(1))
    assert "page. Joining costs you 1 attempt" in form.send().text
    assert b.attempts_left() == 2
    b.do(form.action, shown=form.values["shown"])
    assert b.attempts_left() == 1


def test_people_join_a_team_that_has_submitted(contest, people):
    a, b, c = people
    form_team(a)
    pending = invite(a, b)
    a.scored(emotions(5))
    assert b.api("POST", f"team/invitations/{pending}/accept").status_code == 200
    b.scored(emotions(4))
    assert join(a, c).json()["members"] == ["a", "b", "c"]
    assert [each.attempts_left() for each in people] == [0, 0, 0]
    history = c.text("/c/fera2011/dashboard")
    assert history.index("Sent by a") < history.index("Sent by b")
    assert contest.organiser().ranking() == [(1, "Team")]


def test_a_join_that_would_be_refused_is_not_offered(people):
    a, b, _ = people
    form_team(a)
    invite(a, b)
    b.scored(emotions(1))
    assert "Join the team" in b.text(TEAM)
    for wrong in (2, 3):
        a.scored(emotions(wrong))
    assert "Join the team" not in b.text(TEAM)
    assert "Together you have spent 3 attempts in Emotions" in b.text(TEAM)


def test_a_team_is_no_larger_than_the_phase_allows(contest, people):
    a, b, c = people
    set_phase(contest, "challenge", team_size=2)
    form_team(a)
    pending = invite(a, c)
    assert join(a, b).json()["size_limit"] == 2
    refusal = c.api("POST", f"team/invitations/{pending}/accept")
    assert (refusal.status_code, "up to 2 people" in refusal.text) == (409, True)
    assert a.api("POST", "team/invitations", json={"email": "d@example.org"}).status_code == 409
    contest.now = BENCHMARK
    assert c.api("POST", f"team/invitations/{pending}/accept").status_code == 200


def test_a_team_over_a_lowered_limit_cannot_submit_until_someone_leaves(contest, people):
    a, b, c = people
    form_team(a, b, c)
    set_phase(contest, "challenge", team_size=2)
    assert a.submit(emotions(1)).status_code == 409
    c.api("DELETE", "team")
    assert a.scored(emotions(1))["attempt"] == 1


def test_someone_who_left_cannot_change_the_entry_that_stayed(contest, people):
    a, b, _ = people
    path = f"tracks/emotion/submissions/{b.scored(emotions(5))['id']}"
    form_team(a, b)
    b.api("DELETE", "team")
    assert b.api("POST", f"{path}/withdraw").status_code == 403
    assert b.api("PATCH", path, json={"method": "Mine"}).status_code == 403
    assert contest.organiser().ranking() == [(1, "Team")]
    assert a.api("POST", f"{path}/withdraw").status_code == 200


def test_the_only_member_of_a_former_team_keeps_its_entry(contest, people):
    a = people[0]
    form_team(a)
    entry = a.scored(case("au"), "au")["id"]
    contest.now = BENCHMARK
    a.api("DELETE", "team")
    link = {"paper_url": "https://example.org/paper"}
    changed = a.api("PATCH", f"tracks/au/submissions/{entry}?phase=challenge", json=link)
    assert changed.json()["paper_url"] == link["paper_url"]


def test_a_later_phases_team_size_holds_only_from_its_opening(contest, people):
    a, b, c = people
    set_phase(contest, "challenge", team_size=3)
    set_phase(contest, "benchmark", team_size=2)
    form_team(a, b, c)
    a.scored(emotions(1))
    assert "at most 3 members. “Benchmark” will allow only 2 members." in a.text(TEAM)
    contest.now = BENCHMARK
    status = a.api("GET", "status").json()
    assert status["next_step"] == status["tracks"][1]["refusal"]
    assert status["next_step"] == a.submit(emotions(2)).json()["detail"]
    assert "Check and submit" not in a.text("/c/fera2011/dashboard")
    assert c.api("DELETE", "team").status_code == 200
    a.scored(emotions(2))


def test_a_team_is_renamed_but_not_in_a_final_ranking(contest, people):
    a, b, _ = people
    form_team(a, name="Taem")
    form_team(b, name="Other")
    a.scored(emotions(1))
    assert a.api("PATCH", "team", json={"name": "OTHER"}).status_code == 422
    form_on(a, TEAM, f"{TEAM}/name").send(name="Team")
    contest.now = BENCHMARK
    organiser = contest.organiser()
    organiser.do("/admin/c/fera2011/phases/challenge/finalise")
    assert a.api("PATCH", "team", json={"name": "TEAM"}).json()["name"] == "TEAM"
    assert organiser.ranking(params={"phase": "challenge"}) == [(1, "Team")]


def test_the_only_member_leaves_a_team_that_has_submitted_and_keeps_one_place(portal):
    a, b = portal.person("a"), portal.person("b")
    form_team(a, name="Taem")
    a.scored(emotions(2))
    assert "Leave the team" in a.text(TEAM)
    assert a.api("DELETE", "team").status_code == 200
    assert (a.attempts_left(), a.ranking()) == (1, [(1, "a")])
    form_team(a)
    a.scored(emotions(1))
    assert a.ranking() == [(1, "Team")]
    join(a, b)
    assert [each.api("DELETE", "team").status_code for each in (a, b)] == [409, 409]


def test_a_team_formed_after_the_deadline_is_not_said_to_be_ranked(contest, people):
    a, b, _ = people
    set_phase(contest, "challenge", leaderboard="public")
    a.scored(emotions(1))
    b.scored(emotions(2))
    contest.now = CLOSES
    form_team(a, b)
    for rank, each in enumerate((a, b), 1):
        page = each.text("/c/fera2011/dashboard")
        assert f"You are ranked {rank} of 2, with an entry from before your team." in page
        assert "1 of 2 attempts used" in page
