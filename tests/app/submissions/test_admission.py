"""Limits by day, suspicious files, organisers, and rulings."""

from datetime import UTC, datetime

from app.models.accounts import Organiser
from tests.app.labels.steps import give_up
from tests.app.teams.steps import form_team, join, set_phase
from tests.harness.data import case, emotions, write_tracks
from tests.harness.portal import text_of
from tests.support import CASES

SHIFTED = (CASES / "reported" / "au-shifted-with-noise.zip").read_bytes()
DASHBOARD = "/c/fera2011/dashboard"


def make_organiser(portal, person, challenge_id=1):
    with portal.site.session() as db, db.writing():
        db.add(Organiser(user_id=person.id, challenge_id=challenge_id))


def test_the_api_spends_nothing_on_a_suspicion_until_it_is_accepted(portal):
    person = portal.person("a")
    (suspicion,) = person.upload("check", SHIFTED, "au").json()["suspicions"]
    refusal = person.submit(SHIFTED, "au")
    assert (refusal.status_code, person.attempts_left("au")) == (422, 2)
    assert suspicion in refusal.json()["detail"]
    assert "accept_suspicions" in refusal.json()["problems"][0]["message"]
    first = person.scored(SHIFTED, "au", data={"accept_suspicions": "true"})
    again = person.submit(SHIFTED, "au")
    assert (again.status_code, again.json()["id"]) == (200, first["id"])


def test_the_confirm_page_asks_about_a_suspicion(portal):
    person, submit = portal.person("a"), "/c/fera2011/tracks/au/submit"
    assert "accept_suspicions" not in person.do(submit, {"file": ("p.zip", case("au"))}).text
    (suspicion,) = person.upload("check", SHIFTED, "au").json()["suspicions"]
    draft = person.do(submit, {"file": ("p.zip", SHIFTED)})
    assert suspicion in text_of(draft)
    assert 'name="accept_suspicions"' in draft.text
    assert (person.post(draft.url.path).status_code, person.attempts_left("au")) == (422, 2)
    person.do(draft.url.path, accept_suspicions="true")
    assert person.attempts_left("au") == 1


def test_a_days_attempts_come_back_at_midnight_in_the_phases_zone(portal):
    set_phase(portal, "benchmark", attempts=5, attempts_per_day=2, time_zone="Asia/Tokyo")
    a, b = portal.person("a"), portal.person("b")
    form_team(a, b)
    first = a.scored(emotions(1))
    b.scored(emotions(2))
    portal.now = datetime(2030, 3, 1, 14, 59, 59, tzinfo=UTC)
    refusal = a.submit(emotions(3))
    assert refusal.status_code == 409
    assert "2 Mar 2030, 00:00 Asia/Tokyo" in refusal.json()["detail"]
    status = a.api("GET", "status").json()
    assert [t["next_attempt_at"] for t in status["tracks"]] == [None, "2030-03-01T15:00:00Z"]
    assert "submit again from 2 Mar 2030" in status["next_step"]
    assert a.submit(emotions(1)).json()["id"] == first["id"]
    assert a.submit(case("au"), "au").status_code == 201
    portal.now = datetime(2030, 3, 1, 15, tzinfo=UTC)
    assert a.scored(emotions(3))["attempts_left"] == 2


def test_no_next_day_is_promised_beyond_the_deadline(contest):
    set_phase(contest, "challenge", attempts_per_day=1)
    person = contest.person("a")
    person.scored(emotions(1))
    assert "closes before the next day" in person.submit(emotions(2)).json()["detail"]
    assert "Describe your approach" in person.text(DASHBOARD)


def test_an_organiser_competes_only_in_other_challenges(portal, tmp_path):
    other = write_tracks(
        tmp_path / "other", {"emotion": "emotion"}, 'slug = "other"\nname = "Other"'
    )
    portal.load(folder=tmp_path / "other")
    person, admin = portal.person("a"), portal.person("admin", organiser=True)
    make_organiser(portal, person)
    for each in (person, admin):
        refusal = each.submit(emotions(1))
        assert (refusal.status_code, "baseline" in refusal.text) == (403, True)
        assert each.api("POST", "team", json={"name": "Team"}).status_code == 403
    assert admin.upload("check", emotions(1)).status_code == 200
    assert person.scored(other["emotion"].predictions(0.5), slug="other")["attempt"] == 1
    assert person.ranking(slug="other") == [(1, "a")]


def test_a_team_does_not_compete_with_an_organiser_in_it(portal):
    a, b, c = (portal.person(handle) for handle in "abc")
    form_team(a, b)
    make_organiser(portal, c)
    assert join(a, c).status_code == 403
    make_organiser(portal, b)
    assert "b now organises" in a.submit(emotions(1)).json()["detail"]
    b.api("DELETE", "team")
    assert a.submit(emotions(1)).status_code == 201


def test_a_withdrawn_entry_stays_withdrawn_when_a_ruling_is_lifted(portal):
    person, organiser = portal.person("a"), portal.organiser()
    status = f"/submissions/{person.scored(emotions(1))['id']}/status"

    def disqualify_and_restore():
        organiser.do(f"{status}/disqualified", reason="In doubt")
        organiser.do(f"{status}/reinstated")
        return person.submissions()[0]["status"], person.ranking()

    person.do(f"{status}/withdrawn")
    assert disqualify_and_restore() == ("withdrawn", [])
    assert "stays withdrawn" in portal.mails(person.email)[-1].body
    person.do(f"{status}/active")
    assert disqualify_and_restore() == ("active", [(1, "a")])


def test_an_entry_has_a_link_to_its_code(portal):
    person, link = portal.person("a"), "https://example.org/code"
    assert person.submit(emotions(1), data={"code_url": "javascript:1"}).status_code == 422
    receipt = person.scored(emotions(1), data={"code_url": link})
    assert receipt["code_url"] == link
    path = f"tracks/emotion/submissions/{receipt['id']}"
    assert person.api("PATCH", path, json={"method": "Net"}).json()["code_url"] == link
    assert person.api("PATCH", path, json={"code_url": ""}).json()["code_url"] == ""


def test_an_unranked_attempt_is_spent_only_by_consent(portal):
    a, b, organiser = portal.person("a"), portal.person("b"), portal.organiser()
    form_team(a, b)
    for wrong in (1, 2):
        a.scored(emotions(wrong))
    give_up(b)
    grant = f"/admin/c/fera2011/participants/{a.id}/grant"
    fields = {"round": "emotion/benchmark", "reason": "Power cut"}
    assert "without a rank" in text_of(organiser.post(grant, **fields))
    for _ in range(2):
        organiser.do(grant, **fields)
    assert "without a rank" in portal.mails(a.email)[-1].body
    assert [t["unranked"] for t in a.api("GET", "status").json()["tracks"]] == [None, "analysis"]
    assert "without a rank" in a.upload("check", emotions(3)).json()["warnings"][-1]
    draft = a.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(3))})
    assert 'name="accept_unranked"' in draft.text
    assert a.post(draft.url.path).status_code == a.submit(emotions(3)).status_code == 409
    assert a.attempts_left() == 2
    a.do(draft.url.path, accept_unranked="true")
    assert a.scored(emotions(4), data={"accept_unranked": "true"})["attempts_left"] == 0
