import re
from contextlib import closing
from datetime import timedelta

import pytest

from app.mail.outbox import queue
from app.operations.background import tidy
from tests.app.mail.smtp import deliver, smtp_server
from tests.harness.forms import form_on
from tests.harness.portal import PASSWORD, Portal, text_of
from tests.harness.servers import free_port, serving, wait_for

FORM = {"name": "New", "institution": "Lab", "country": "Chile", "password": PASSWORD}


@pytest.fixture
def mailing(tmp_path, database_url):
    settings = {"smtp_url": f"smtp://127.0.0.1:{free_port()}", "mail_from": "fera@example.org"}
    with closing(Portal(tmp_path, database_url, **settings).load()) as portal:
        yield portal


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
    mailing.guest().do("/register", email="new@example.org", **FORM)
    assert [deliver(mailing), deliver(mailing)] == [1, 0]
    assert "Connection refused" in mailing.organiser().text("/admin/mail")
    mailing.now += timedelta(minutes=1)
    with smtp_server(mailing) as received:
        assert [deliver(mailing), deliver(mailing)] == [1, 0]
    assert len(received) == 1


def test_without_mail_administrators_confirm_addresses_and_issue_links(portal):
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
    form = form_on(mailing.organiser(), "/admin/c/fera2011/announcements")
    assert "being mailed to 3 participants" in form.send(title=title, body="One week").text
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


def test_without_mail_only_live_links_are_listed_and_the_administrators_keeps_working(portal):
    person, admin, guest = portal.person("a", approved=False), portal.organiser(), portal.guest()

    def listed_links():
        return re.findall(r"/reset/fera_\w+", admin.get("/admin/mail").text)

    guest.do("/reset", email=person.email)
    page = admin.do(f"/admin/accounts/{person.id}/reset-link")
    issued = re.search(r"/reset/fera_\w+", page.text)[0]
    for _ in range(2):
        guest.do("/reset", email=person.email)
    portal.now += timedelta(hours=5)
    assert [guest.get(link).status_code for link in listed_links()] == [200, 200]
    guest.do(issued, password="seven green lamps")
    assert listed_links() == []


def test_a_link_that_expires_unsent_is_never_sent(mailing):
    person, admin = mailing.person("a", approved=False), mailing.organiser()
    mailing.guest().do("/reset", email=person.email)
    mailing.now += timedelta(minutes=61)
    assert "No mail is waiting" in admin.text("/admin/mail")
    assert deliver(mailing) == 0
    tidy(mailing.site)
    assert mailing.mails(person.email) == []


def test_confirming_takes_back_the_link_and_no_other_mail_of_its_subject(portal):
    portal.guest().do("/register", email="new@example.org", **FORM)
    (confirmation,) = portal.mails("new@example.org")
    with portal.site.session() as db, db.writing():
        queue(db, "new@example.org", confirmation.subject, "Another matter")
    portal.guest().do(re.search(r"/verify/\w+", confirmation.body)[0], password=PASSWORD)
    assert [mail.body[:14] for mail in portal.mails("new@example.org")] == ["Another matter"]


def test_with_mail_off_an_announcement_promises_no_mail(portal):
    person, organiser, page = (
        portal.person("a"),
        portal.organiser(),
        "/admin/c/fera2011/announcements",
    )
    assert "Mail is off" in organiser.text(page)
    answer = form_on(organiser, page).send(title="News", body="One week")
    assert "Mail is off, so nobody is told" in answer.text
    assert not any("One week" in mail.body for mail in portal.mails(person.email))
