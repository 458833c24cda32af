"""An account moves to another address with all that it has, and gains nothing by it."""

from tests.app.accounts.steps import NEW_PASSWORD, is_logged_in, log_in, register
from tests.harness.data import emotions
from tests.harness.portal import PASSWORD, text_of

NEW = "moved@example.org"


def ask(person, email=NEW):
    return person.do("/account/address", email=email, password=PASSWORD)


def move(portal, person, email=NEW):
    ask(person, email)
    person.do(portal.mailed_path(email), password=PASSWORD)


def address_of(person):
    return person.api("GET", "/api/v1/me").json()["email"]


def test_approval_attempts_and_invitations_come_along(portal):
    person, host = portal.person("a"), portal.person("host")
    person.scored(emotions(1))
    host.do("/c/fera2011/team", name="Hosts")
    host.do("/c/fera2011/team/invitations", email=person.email)
    assert person.post("/account/address", email=NEW, password="wrong").status_code == 422
    ask(person)
    link = portal.mailed_path(NEW)
    assert portal.guest().post(link, password="a stranger's guess").status_code == 422
    assert address_of(person) == person.email
    portal.guest().do(link, password=PASSWORD)
    assert (address_of(person), person.attempts_left()) == (NEW, 1)
    assert "Hosts" in person.text("/c/fera2011/team")
    logins = [log_in(portal.guest(), email).status_code for email in (person.email, NEW)]
    assert logins == [422, 200]
    assert [mail.subject for mail in portal.mails(person.email)] == ["Your address was changed"]
    assert portal.guest().get(link).status_code == 410


def test_the_old_address_opens_neither_this_account_nor_a_fresh_one(portal):
    person, guest = portal.person("a"), portal.guest()
    guest.do("/reset", email=person.email)
    earlier_link = portal.mailed_path(person.email)
    move(portal, person)
    assert guest.post(earlier_link, password=NEW_PASSWORD).status_code == 422
    register(guest, person.email)
    guest.do("/reset", email=person.email)
    mails = portal.mails(person.email)[1:]
    assert [mail.subject for mail in mails] == ["Your account has another address"] * 2
    assert not any("fera_" in mail.body or NEW in mail.body for mail in mails)
    move(portal, person, person.email)
    assert address_of(person) == person.email


def test_every_address_of_a_deleted_account_finds_its_attempts(portal):
    person = portal.person("a")
    person.scored(emotions(1))
    move(portal, person)
    person.do("/account/delete", password=PASSWORD)
    assert portal.mails(person.email) == []
    waiting = portal.guest()
    register(waiting, NEW)
    link = portal.mailed_path(NEW)
    assert portal.person("a").attempts_left() == 1
    assert waiting.post(link, password=PASSWORD).status_code == 409
    assert not is_logged_in(waiting)


def test_a_taken_address_is_refused_and_only_its_mailbox_is_told(portal):
    person, other, gone = (portal.person(handle) for handle in ("a", "other", "gone"))
    gone.do("/account/delete", password=PASSWORD)
    replies = {text_of(ask(person, email)) for email in (NEW, other.email, gone.email)}
    assert len(replies) == 1
    for email in (other.email, gone.email):
        assert portal.mails(email)[-1].subject == "This address is taken"


def test_whoever_confirms_an_address_first_has_it(portal):
    first, second = portal.person("a"), portal.person("b")
    register(portal.guest(), NEW, password=NEW_PASSWORD)
    registration_link = portal.mailed_path(NEW)
    ask(second)
    second_link = portal.mailed_path(NEW)
    move(portal, first)
    assert second.post(second_link, password=PASSWORD).status_code == 409
    assert portal.guest().post(registration_link, password=NEW_PASSWORD).status_code == 422
    assert (address_of(first), address_of(second)) == (NEW, second.email)


def test_a_new_password_ends_a_change_that_is_under_way(portal):
    person = portal.person("a")
    ask(person)
    link = portal.mailed_path(NEW)
    person.do("/account/password", current=PASSWORD, password=NEW_PASSWORD)
    assert person.post(link, password=NEW_PASSWORD).status_code == 422
    assert portal.mails(NEW) == []


def test_a_copy_on_paper_that_waits_comes_along(portal):
    person, chair = portal.person("a", approved=False), portal.organiser_of("fera2011", "chair")
    chair.do("/admin/c/fera2011/agreements/paper", email=person.email)
    move(portal, person)
    person.do("/account/paper-eulas/fera2011")
    chair.do("/admin/agreements/1/approved")
    person.scored(emotions(1))
