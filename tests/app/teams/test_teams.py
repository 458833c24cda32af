import pytest

from tests.app.teams.steps import invite, join
from tests.harness.data import PDF, emotions, write_dataset
from tests.harness.portal import BENCHMARK, CLOSES, PASSWORD


def extend_deadline(contest):
    organiser, edit = contest.organiser(), "/admin/c/fera2011/phases/challenge/edit"
    extended = {"opens_at": "2030-03-01T01:00", "closes_at": "2030-03-01T03:30"}
    organiser.do(edit, slug="challenge", name="Challenge", **extended)
    return organiser


@pytest.fixture
def people(contest):
    people = [contest.person(handle) for handle in "abc"]
    assert people[0].api("POST", "team", json={"name": "Team"}).status_code == 200
    return people


def test_a_team_shares_attempts_results_and_one_place(contest, people):
    a, b, c = people
    assert join(a, b).json()["members"] == ["a", "b"]
    first = a.scored(emotions(5))
    assert b.submit(emotions(5)).json()["id"] == first["id"]
    assert b.scored(emotions(3))["attempts_left"] == 0
    assert a.submit(emotions(1)).status_code == 409
    assert len(a.submissions()) == 2
    assert c.attempts_left() == 2
    assert contest.organiser().ranking() == [(1, "Team")]


def test_spent_attempts_come_along_and_leaving_returns_none(contest, people):
    a, b, _ = people
    b.scored(emotions(5))
    assert join(a, b).status_code == 200
    organiser = contest.organiser()
    assert (a.attempts_left(), b.attempts_left(), organiser.ranking()) == (1, 1, [(1, "Team")])
    assert b.api("DELETE", "team").status_code == 200
    assert (a.attempts_left(), b.attempts_left(), organiser.ranking()) == (1, 1, [(1, "Team")])
    assert "b has joined" in contest.mails(a.email)[-1].body


def test_an_entry_leaves_with_its_sender_if_nobody_who_stays_paid_for_it(contest, people):
    a, b, _ = people
    entry = b.scored(emotions(5))
    join(a, b)
    for each in (a, b):
        assert each.api("DELETE", "team").status_code == 200
    assert contest.organiser().ranking() == [(1, "b")]
    assert a.api("POST", f"tracks/emotion/submissions/{entry['id']}/withdraw").status_code == 403


def test_an_organiser_removes_a_member_of_a_fixed_team(contest, people):
    a, b, c = people
    join(a, b)
    b.scored(emotions(5))
    organiser = contest.organiser()
    assert (
        organiser.post(f"/admin/c/fera2011/participants/{c.id}/teams/1/remove").status_code == 404
    )
    organiser.do(f"/admin/c/fera2011/participants/{b.id}/teams/1/remove")
    assert (a.api("GET", "team").json()["members"], b.attempts_left()) == (["a"], 1)
    assert organiser.ranking() == [(1, "Team")]


def test_organising_another_challenge_is_no_way_out_of_a_fixed_team(contest, people, tmp_path):
    a, _, _ = people
    contest.load(folder=write_dataset(tmp_path / "other", 'slug = "other"\nname = "Other"'))
    chair = contest.organiser_of("other", "chair")
    contest.organiser().do("/admin/c/fera2011/agreements/paper", email=chair.email)
    join(a, chair, accept_unranked=True)
    a.scored(emotions(5), data={"accept_unranked": "true"})
    assert chair.post(f"/admin/c/other/participants/{chair.id}/teams/1/remove").status_code == 404
    assert a.api("GET", "team").json()["members"] == ["a", "chair"]


def test_a_team_keeps_its_name_while_it_stands_for_someone(contest, people):
    a, b, _ = people
    join(a, b)
    a.scored(emotions(5), data={"method": "Our net"})
    contest.now = CLOSES
    organiser = contest.organiser()
    b.api("DELETE", "team")
    a.do("/account/delete", password=PASSWORD)
    assert organiser.ranking() == [(1, "Team")]
    b.do("/account/delete", password=PASSWORD)
    (entry,) = organiser.board()["entries"]
    assert (entry["name"], entry["method"]) == ("Deleted team 1", "")
    assert contest.person("a").api("GET", "team").json()["name"] is None


def test_a_join_over_the_limit_is_refused(people):
    a, b, c = people
    b.scored(emotions(5))
    c.scored(emotions(4))
    c.scored(emotions(3))
    assert join(a, b).status_code == 200
    refusal = join(a, c)
    assert refusal.status_code == 409
    assert "spent 3 attempts" in refusal.json()["detail"]
    assert (a.attempts_left(), c.api("GET", "team").json()["name"]) == (1, None)


def test_nobody_leaves_during_the_phase_once_the_team_submits(contest, people):
    a, b, c = people
    join(a, b)
    a.scored(emotions(5))
    assert b.api("DELETE", "team").status_code == 409
    contest.now = BENCHMARK
    assert join(a, c).status_code == 200
    assert b.api("DELETE", "team").status_code == 200
    assert c.submissions(params={"phase": "challenge"}) == []
    assert contest.organiser().ranking(params={"phase": "challenge"}) == [(1, "Team")]
    assert [each.attempts_left() for each in people] == [2, 2, 2]


@pytest.mark.parametrize(("spent", "status"), [(1, 201), (2, 409)])
def test_a_team_formed_before_a_deadline_is_extended_shares_too(contest, people, spent, status):
    a, b, _ = people
    for wrong in range(spent):
        b.scored(emotions(wrong))
    contest.now = CLOSES
    join(a, b)
    organiser = extend_deadline(contest)
    assert a.attempts_left() == 2 - spent
    assert a.submit(emotions(9)).status_code == status
    assert [each.submit(emotions(8)).status_code for each in (a, b)] == [409, 409]
    assert organiser.ranking() == [(1, "Team")]


def test_a_team_that_changed_hands_gains_no_attempts_when_a_deadline_is_extended(contest, people):
    a, b, _ = people
    a.scored(emotions(5))
    a.scored(emotions(4))
    contest.now = CLOSES
    join(a, b)
    assert a.api("DELETE", "team").status_code == 200
    extend_deadline(contest)
    assert b.submit(emotions(3)).status_code == 409


def test_a_team_over_the_limit_when_a_deadline_is_extended_cannot_submit(contest, people):
    a, b, _ = people
    for sender, wrong in ((a, 1), (b, 2), (b, 3)):
        sender.scored(emotions(wrong))
    contest.now = CLOSES
    join(a, b)
    organiser = extend_deadline(contest)
    assert a.attempts_left() == 0
    assert "all 3 for this track" in a.submit(emotions(9)).json()["detail"]
    assert organiser.ranking() == [(1, "Team"), (2, "b")]


def test_each_member_needs_an_approved_eula(contest, people):
    assert join(people[0], contest.person("d", approved=False)).status_code == 403


def test_an_invitation_is_for_its_address_and_tells_nothing_of_accounts(people):
    a, b, c = people
    b.scored(emotions(1))
    invitation = invite(a, b)
    assert c.api("POST", f"team/invitations/{invitation}/accept").status_code == 404
    assert c.api("DELETE", f"team/invitations/{invitation}").status_code == 404
    sent = a.api("POST", "team/invitations", json={"email": "nobody@example.org"}).json()["sent"]
    known, unknown = (each | {"id": 0, "email": ""} for each in sent)
    assert known == unknown
    assert b.api("DELETE", f"team/invitations/{invitation}").json()["received"] == []


def test_a_name_is_taken_until_its_empty_team_goes(people):
    a, b, _ = people
    assert b.api("POST", "team", json={"name": "TEAM"}).status_code == 422
    a.api("DELETE", "team")
    assert b.api("POST", "team", json={"name": "TEAM"}).status_code == 200


def test_a_new_upload_of_a_paper_keeps_its_title(people):
    a, file = people[0], {"file": ("p.pdf", PDF)}
    assert a.post("/c/fera2011/paper", file).status_code == 422
    a.do("/c/fera2011/paper", file, title="First")
    a.do("/c/fera2011/paper", file)
    assert a.api("GET", "status").json()["paper"]["title"] == "First"


def test_an_entrant_keeps_one_place_when_their_account_goes(contest):
    person = contest.person("a")
    person.scored(emotions(1))
    person.api("POST", "team", json={"name": "Team"})
    person.scored(emotions(2))
    person.do("/account/delete", password=PASSWORD)
    assert contest.organiser().ranking() == [(1, "Deleted team 1")]


def test_an_emptied_team_hands_an_entry_to_its_senders_new_team(contest, people):
    a, b, _ = people
    b.scored(emotions(5))
    join(a, b)
    b.api("DELETE", "team")
    b.api("POST", "team", json={"name": "Next"})
    b.scored(emotions(6))
    a.api("DELETE", "team")
    assert contest.organiser().ranking() == [(1, "Next")]


def test_a_granted_attempt_stays_with_a_team_that_has_submitted(contest, people):
    a, b, _ = people
    join(a, b)
    for wrong in (1, 2):
        a.scored(emotions(wrong))
    organiser = contest.organiser()
    organiser.do(
        f"/admin/c/fera2011/participants/{b.id}/grant", round="emotion/challenge", reason="R"
    )
    assert "one more attempt" in contest.mails(a.email)[-1].subject
    organiser.do(f"/admin/c/fera2011/participants/{b.id}/teams/1/remove")
    assert (a.attempts_left(), b.attempts_left()) == (1, 0)
