import email
import email.policy
import re
from contextlib import closing, contextmanager
from datetime import timedelta

import pytest
from aiosmtpd.controller import Controller

from app.mail.delivery import deliver_due
from tests.harness.portal import PASSWORD, Portal, text_of
from tests.harness.servers import free_port, serving, wait_for

FORM = {"name": "New", "institution": "Lab", "country": "Chile", "password": PASSWORD}


class Inbox:
    def __init__(self):
        self.received = []

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address.startswith("gone"):
            return "550 No such mailbox"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message = email.message_from_bytes(envelope.content, policy=email.policy.default)
        self.received.append((envelope.rcpt_tos, message))
        return "250 OK"


@contextmanager
def smtp_server(portal):
    port = int(portal.settings.smtp_url.get_secret_value().rpartition(":")[2])
    server = Controller(Inbox(), hostname="127.0.0.1", port=port)
    server.start()
    try:
        yield server.handler.received
    finally:
        server.stop()


@pytest.fixture
def mailing(tmp_path, database_url):
    settings = {"smtp_url": f"smtp://127.0.0.1:{free_port()}", "mail_from": "fera@example.org"}
    with closing(Portal(tmp_path, database_url, **settings).load()) as portal:
        yield portal


def deliver(portal):
    with portal.site.session() as db:
        return deliver_due(db)


def test_a_running_portal_sends_the_link_and_keeps_no_copy(mailing):
    guest = mailing.guest()
    with smtp_server(mailing) as received, serving(mailing.app):
        guest.do("/register", email="new@example.org", **FORM)
        ((recipients, message),) = wait_for(lambda: received, "the mail")
    assert (recipients, message["From"]) == (["new@example.org"], "fera@example.org")
    link = re.search(r"http://127.0.0.1:8000(/verify/\w+)", message.get_content())[1]
    assert guest.do(link, password=PASSWORD).url.path == "/c/fera2011/dashboard"
    assert mailing.mails("new@example.org") == []


def test_mail_that_is_down_is_shown_and_sent_later(mailing):
    """Scenario 22."""
    mailing.guest().do("/register", email="new@example.org", **FORM)
    assert [deliver(mailing), deliver(mailing)] == [1, 0]
    assert "Connection refused" in mailing.organiser().text("/admin/mail")
    mailing.now += timedelta(minutes=1)
    with smtp_server(mailing) as received:
        assert [deliver(mailing), deliver(mailing)] == [1, 0]
    assert len(received) == 1


def test_without_mail_organisers_confirm_addresses_and_issue_links(portal):
    """Scenario 22."""
    guest, organiser = portal.guest(), portal.organiser()
    assert "does not send mail" in text_of(guest.do("/register", email="new@example.org", **FORM))
    assert "Confirm your address to new@example.org" in organiser.text("/admin/mail")
    account = re.search(r"/admin/accounts/\d+", organiser.get("/admin/accounts?unverified=1").text)[
        0
    ]
    organiser.do(f"{account}/change/verify")
    guest.do("/login", email="new@example.org", password=PASSWORD)
    link = re.search(r"/reset/\w+", organiser.do(f"{account}/reset-link").text)[0]
    guest.do(link, password="seven green lamps")
    guest.do("/login", email="new@example.org", password="seven green lamps")


@pytest.mark.parametrize(
    "title", ["延期\r\nBcc: x@example.org", "=?utf-8?q?a=0D=0ABcc:_x@example.org?="]
)
def test_an_announcement_reaches_each_participant_as_text(mailing, title):
    for handle in ("gone", "a", "b"):
        mailing.person(handle)
    mailing.person("outsider", approved=False)
    mailing.organiser().do(
        "/admin/c/fera2011/announcements", title=title, body="One week", by_mail=True
    )
    with smtp_server(mailing) as received:
        deliver(mailing)
    news = [(to, message) for to, message in received if "One week" in message.get_content()]
    assert sorted(to for to, _ in news) == [["a@example.org"], ["b@example.org"]]
    assert all(m["Bcc"] is None and "x@example.org" in m["Subject"] for _, m in news)
    assert "No such mailbox" in mailing.mails("gone@example.org")[-1].error
    assert "One week" in mailing.guest().text("/")


def test_mail_that_is_of_no_use_any_more_does_not_pile_up(portal):
    organiser, profile = portal.organiser(), {"name": "N", "institution": "I", "country": "C"}
    for address in ("a@example.org", "b@example.org"):
        portal.guest().do("/register", email=address, password=PASSWORD, **profile)
    organiser.do(f"/admin/accounts/{organiser.id + 1}/change/verify")
    assert [len(portal.mails(f"{each}@example.org")) for each in "ab"] == [0, 1]
    assert "No mail is waiting" in text_of(organiser.do("/admin/mail/delete", page="/admin/mail"))
