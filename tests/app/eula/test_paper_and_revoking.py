"""Nobody gets the data through a slip in an address, and a revocation holds."""

import re

import pytest

from tests.harness.data import PDF
from tests.harness.forms import form_on
from tests.harness.portal import PASSWORD, text_of

PEOPLE, PAPER = "/admin/c/fera2011/participants", "/admin/c/fera2011/agreements/paper"
CLAIM, EULA, SIGNED = "/account/paper-eulas/fera2011", "/c/fera2011/eula", {"file": ("s.pdf", PDF)}


@pytest.fixture
def chair(portal):
    return portal.organiser_of("fera2011", "chair")


def has_access(person):
    return person.api("GET", "tracks/emotion/downloads/train").status_code == 200


def test_a_copy_for_a_mistyped_address_is_listed_and_can_be_taken_back(portal, chair):
    stranger = portal.person("typo", approved=False)
    chair.do(PAPER, email=stranger.email)
    assert stranger.email in chair.text(PEOPLE)
    form_on(chair, PEOPLE, f"{PAPER}/1/take-back").send()
    assert stranger.email not in chair.text(PEOPLE)
    assert stranger.post(CLAIM).status_code == 409


def test_a_stranger_who_claims_a_copy_gets_no_data(portal, chair):
    stranger = portal.person("typo", approved=False, name="Somebody Else")
    chair.do(PAPER, email=stranger.email)
    stranger.do(CLAIM)
    assert not has_access(stranger)
    assert chair.post("/admin/agreements/approve", ids=[1]).status_code == 409
    assert "only if Somebody Else is who signed" in chair.text("/admin/agreements/1")


def test_an_administrator_sees_whose_address_it_is_before_the_copy_counts(portal):
    stranger = portal.person("typo", approved=False, name="Somebody Else")
    question = portal.organiser().post(PAPER, email=stranger.email)
    assert "belongs to Somebody Else" in text_of(question)
    assert not has_access(stranger)


def test_a_revoked_person_does_not_get_back_in_under_a_new_address(portal, chair):
    person, new = portal.person("a"), "new@example.org"
    chair.do("/admin/agreements/1/revoked", reason="Shared the data")
    chair.do(PAPER, email=new)
    person.do("/account/address", email=new, password=PASSWORD)
    person.do(portal.mailed_path(new), password=PASSWORD)
    person.do(CLAIM)
    assert not has_access(person)
    assert "access was revoked" in chair.text("/admin/agreements/2")


@pytest.mark.parametrize("handle", ["a", "second"])
def test_the_command_asks_before_it_approves_someone_who_was_revoked(portal, chair, handle):
    people = {"a": portal.person("a", name="Zoë Lee")}
    people["second"] = portal.person("second", approved=False, name="LEE, Zoe")
    chair.do("/admin/agreements/1/revoked", reason="Shared the data")
    person = people[handle]
    assert "was revoked" in portal.command("approve", person.email).stderr
    assert not has_access(person)
    portal.command("approve", person.email, "--yes")
    assert has_access(person)


@pytest.mark.parametrize("has_signed_again", [False, True])
def test_someone_who_has_to_sign_again_can_be_revoked(portal, chair, has_signed_again):
    person = portal.person("a")
    chair.do("/admin/c/fera2011/eula", text="New terms", requires_signing_again=True)
    if has_signed_again:
        person.do(EULA, SIGNED, version=2)
    form_on(chair, "/admin/agreements/1", "/admin/agreements/1/revoked").send(reason="Left")
    assert "Your access was revoked" in person.text(EULA)
    person.do(EULA, SIGNED, version=2)
    assert chair.text("/admin/agreements").count("revoked before") == 1


def test_a_revocation_keeps_its_reason_when_the_account_is_deleted(portal, chair):
    person = portal.person("a")
    chair.do("/admin/agreements/1/revoked", reason="Shared the data")
    person.do("/account/delete", password=PASSWORD)
    portal.person("a", approved=False).do(EULA, SIGNED, version=1)
    assert "Shared the data" in chair.text("/admin/agreements/2")


@pytest.mark.parametrize(("handle", "name"), [("other", "lee zoe"), ("z.lee+2", "Z")])
def test_a_second_account_is_marked_and_reviewed_singly(portal, chair, handle, name):
    first = portal.person("zlee", name="Zoë Lee")
    for each in (portal.person(handle, False, name=name), portal.person("bo", False)):
        each.do(EULA, SIGNED, version=1)
    queue = chair.get("/admin/agreements")
    assert text_of(queue).count("second account?") == 1
    assert re.findall(r'name="ids" value="(\d+)"', queue.text) == ["3"]
    assert chair.post("/admin/agreements/approve", ids=[2]).status_code == 409
    assert first.email in chair.text("/admin/agreements/2")


def test_with_mail_off_organisers_are_told_who_cannot_log_in(portal, chair):
    assert "Newcomers" not in chair.text("/admin")
    profile = {"name": "New", "institution": "I", "country": "C"}
    portal.guest().do("/register", email="new@example.org", password=PASSWORD, **profile)
    assert "until an administrator confirms their address 1" in chair.text("/admin")
    assert "Mail is off" in text_of(chair.do(PAPER, email="new@example.org"))
    recorded = portal.organiser().do(PAPER, email="new@example.org")
    assert "cannot log in until their address is confirmed" in text_of(recorded)
