"""Making someone the organiser of one challenge, and what that does not give them."""

import re

import pytest

from app.challenges.rounds import get_round
from app.core.actor import COMMAND_LINE, Actor
from app.submissions.standing import standing_of
from tests.app.accounts.steps import is_logged_in, log_in, register
from tests.harness.data import PDF, emotions
from tests.harness.portal import PASSWORD, text_of

PAGE = "/admin/c/fera2011/organisers"
PAPER = "/admin/c/fera2011/agreements/paper"
CLAIM = "/account/paper-eulas/fera2011"


def set_up_two_step(portal, person):
    log_in(person, person.email)
    key = re.search(r"\b[A-Z2-7]{32}\b", person.text("/account/two-step"))[0]
    person.do("/account/two-step", code=portal.code(key), password=PASSWORD)


@pytest.fixture
def chair(portal):
    person = portal.person("chair", approved=False, name="Chair")
    portal.organiser("boss").do(PAGE, email=person.email)
    set_up_two_step(portal, person)
    return person


def test_adding_asks_first_and_gives_nothing_before_the_second_factor(portal):
    admin, person = portal.organiser(), portal.person("a", name="Ada")
    question = admin.post(PAGE, email=person.email)
    assert (question.status_code, "will not be ranked" in text_of(question)) == (409, True)
    assert (is_logged_in(person), len(portal.mails(person.email))) == (True, 1)
    admin.do(PAGE, email=person.email)
    assert (is_logged_in(person), person.api("GET", "status").status_code) == (False, 401)
    log_in(person, person.email)
    assert person.get(PAGE).url.path == "/account/two-step"
    assert person.post("/account/tokens", label="Shortcut").status_code == 403
    assert "not set up" in admin.text(PAGE)
    set_up_two_step(portal, person)
    assert "Ada a@example.org on" in person.text(PAGE)


def test_only_administrators_add_and_remove(portal, chair):
    admin, other = portal.organiser(), portal.person("other")
    assert chair.post(PAGE, email=other.email).status_code == 403
    assert chair.post(f"{PAGE}/{chair.id}/remove").status_code == 403
    assert admin.post(f"{PAGE}/{other.id}/remove").status_code == 409
    admin.do(f"{PAGE}/{chair.id}/remove")
    assert not is_logged_in(chair)
    assert "Chair" not in admin.text(PAGE)


def test_who_cannot_be_added(portal, chair):
    admin, disabled = portal.organiser(), portal.person("disabled")
    admin.do(f"/admin/accounts/{disabled.id}/change/disable")
    register(portal.guest(), "unconfirmed@example.org")
    for email, cause in (
        ("nobody@example.org", "No account has"),
        ("unconfirmed@example.org", "not confirmed"),
        (disabled.email, "is disabled"),
        (chair.email, "already"),
        (admin.email, "is an administrator"),
    ):
        assert cause in text_of(admin.post(PAGE, email=email))


def test_a_copy_on_paper_tells_an_organiser_nothing_about_a_stranger(portal, chair):
    stranger = portal.person("stranger", approved=False, name="Private Name")

    def seen_after_recording(email):
        reply = text_of(chair.do(PAPER, page="/admin/agreements", email=email))
        return reply.replace(email, "ADDRESS")

    assert seen_after_recording(stranger.email) == seen_after_recording("nobody@example.org")
    lists = ("/admin/agreements?state=approved", "/admin/audit")
    people = chair.text("/admin/c/fera2011/participants")
    assert ("Private Name" in people, people.count("@example.org, recorded on")) == (False, 2)
    assert not any(re.search("Private Name|stranger@", chair.text(path)) for path in lists)
    assert stranger.submit(emotions(1)).status_code == 403
    assert "This copy is mine" in stranger.text(portal.mailed_path(stranger.email))
    assert portal.person("other", approved=False).post(CLAIM).status_code == 409
    for number, person in enumerate((stranger, portal.person("nobody", approved=False)), 1):
        person.do(CLAIM)
        chair.do(f"/admin/agreements/{number}/approved")
        person.scored(emotions(1))
    assert "by Chair" in chair.text("/admin/agreements/1")


def test_a_copy_on_paper_counts_at_once_for_someone_who_has_signed_before(portal, chair):
    person = portal.person("a", approved=False)
    person.do("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
    chair.do(PAPER, email=person.email)
    person.scored(emotions(1))


def test_an_unclaimed_copy_of_an_old_version_cannot_be_claimed(portal, chair):
    person = portal.person("a", approved=False)
    chair.do(PAPER, email=person.email)
    chair.do("/admin/c/fera2011/eula", text="New terms", requires_signing_again=True)
    assert person.post(CLAIM).status_code == 409


@pytest.mark.parametrize("way", ["removed", "demoted", "deleted"])
def test_whoever_has_had_a_role_stays_unranked(portal, way):
    admin, person = portal.organiser(), portal.person("a")
    person.scored(emotions(1))
    if way == "demoted":
        for change in ("promote", "demote"):
            admin.do(f"/admin/accounts/{person.id}/change/{change}")
    else:
        admin.do(PAGE, email=person.email)
        if way == "removed":
            admin.do(f"{PAGE}/{person.id}/remove")
        else:
            admin.do(f"/admin/accounts/{person.id}/delete", password=PASSWORD)
    with portal.site.session() as db:
        round_ = get_round(db, COMMAND_LINE, "fera2011", "emotion", None)
        assert standing_of(db, Actor(person.id), round_).unranked == "organiser"
    assert [(each["rank"], each["unranked"]) for each in admin.board()["entries"]] == [
        (None, "organiser")
    ]
