"""Guessing is slow, while many honest people behind one address all get in."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import timedelta

import pytest

from app.accounts import login, passwords, recovery, registration
from app.core.errors import Invalid, Throttled
from tests.app.accounts.steps import NEW_PASSWORD, log_in, register
from tests.harness.portal import PASSWORD, Person, Portal

CAMPUS = "192.0.2.1"


@pytest.fixture
def quick_portal(tmp_path, monkeypatch):
    """Judging a password costs nothing here, since these tests need thousands."""
    monkeypatch.setattr("zxcvbn.zxcvbn", lambda *_: {"score": 4})
    with closing(Portal(tmp_path)) as portal:
        yield portal


def test_a_class_behind_one_address_registers_mistypes_resets_and_logs_in(quick_portal):
    students = [f"student{number}@example.org" for number in range(200)]
    profile = {"name": "N", "institution": "I", "country": "C"}
    with quick_portal.site.session() as db:
        for email in students:
            for password in ("short", PASSWORD):
                with suppress(Invalid):
                    form = registration.Registration(email=email, password=password, **profile)
                    registration.register(db, form, CAMPUS)
        for email in students * 2:
            with pytest.raises(Invalid):
                login.log_in(db, email, "mistyped", CAMPUS)
        for email in students:
            recovery.request_reset(db, email, CAMPUS)
            secret = quick_portal.mailed_path(email).rpartition("/")[2]
            recovery.reset_password(db, secret, NEW_PASSWORD)
            assert login.log_in(db, email, NEW_PASSWORD, CAMPUS).secret


def test_one_client_cannot_try_or_mail_address_after_address(quick_portal):
    with quick_portal.site.session() as db:
        for number in range(1000):
            with pytest.raises(Invalid):
                login.log_in(db, f"p{number}@example.org", "guess", CAMPUS)
        with pytest.raises(Throttled):
            login.log_in(db, "last@example.org", "guess", CAMPUS)
        for number in range(400):
            recovery.request_reset(db, f"p{number}@example.org", CAMPUS)
        with pytest.raises(Throttled):
            recovery.request_reset(db, "last@example.org", CAMPUS)
    assert register(quick_portal.guest()).status_code == 200


def test_guessing_is_throttled_without_locking_the_owner_out(portal):
    person, stranger = portal.person("a"), Person(portal, address="192.0.2.66")
    statuses = [log_in(stranger, person.email, f"guess {n}").status_code for n in range(11)]
    assert statuses == [422] * 10 + [429]
    assert log_in(stranger, person.email).headers["retry-after"] == "901"
    assert all(log_in(portal.guest(), person.email).status_code == 200 for _ in range(12))
    portal.now += timedelta(minutes=15)
    assert log_in(stranger, person.email).status_code == 200


def test_strangers_cannot_lock_out_a_browser_that_has_logged_in_before(quick_portal):
    """One of them has the owner's address, as everybody has behind an unlisted proxy."""
    person, own = quick_portal.person("a"), Person(quick_portal, address=CAMPUS)
    another_accounts = Person(quick_portal, address=CAMPUS)
    for browser, email in ((own, person.email), (another_accounts, quick_portal.person("b").email)):
        log_in(browser, email)
        browser.do("/logout")
    with quick_portal.site.session() as db:
        for client in [f"192.0.2.{number + 1}" for number in range(10)] * 10:
            with pytest.raises(Invalid):
                login.log_in(db, person.email, "guess", client)
    assert log_in(another_accounts, person.email).status_code == 429
    assert log_in(own, person.email).status_code == 200
    statuses = [log_in(own, person.email, "guess").status_code for _ in range(11)]
    assert statuses == [422] * 10 + [429]


@pytest.mark.parametrize("clients", [1, 10])
def test_a_reset_lifts_the_lockout(quick_portal, clients):
    person, guest = quick_portal.person("a"), quick_portal.guest()
    with quick_portal.site.session() as db:
        for client in [f"192.0.2.{number + 1}" for number in range(clients)] * 10:
            with pytest.raises(Invalid):
                login.log_in(db, person.email, "guess", client)
    assert log_in(guest, person.email).status_code == 429
    guest.do("/reset", email=person.email)
    assert log_in(guest, person.email).status_code == 429
    guest.do(quick_portal.mailed_path(person.email), password=NEW_PASSWORD)
    assert log_in(guest, person.email, NEW_PASSWORD).status_code == 200


def test_registering_lifts_no_lockout_and_so_tells_nothing(quick_portal):
    guest = quick_portal.guest()
    for email in (quick_portal.person("known").email, "unknown@example.org"):
        for _ in range(10):
            log_in(guest, email, "guess")
        register(guest, email)
        assert log_in(guest, email).status_code == 429


def test_one_mailbox_cannot_be_flooded(portal):
    guest = portal.guest()
    statuses = [register(guest).status_code for _ in range(3)]
    statuses += [guest.post("/reset", email="new@example.org").status_code for _ in range(3)]
    assert statuses == [200] * 5 + [429]


def test_few_threads_ever_hash(monkeypatch):
    """Each thread that has hashed keeps the memory that it took."""
    threads = set()

    class Hasher:
        def hash(self, *_):
            threads.add(threading.current_thread())

        verify = hash

    monkeypatch.setattr(passwords, "_hasher", Hasher())
    monkeypatch.setattr(passwords, "_decoy", lambda: "decoy")
    together = threading.Barrier(16)

    def use_passwords(_):
        together.wait()
        passwords.hash_new(PASSWORD)
        passwords.matches(None, PASSWORD)

    with ThreadPoolExecutor(16) as requests:
        list(requests.map(use_passwords, range(16)))
    assert 1 <= len(threads) <= 2
