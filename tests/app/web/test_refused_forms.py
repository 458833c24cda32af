"""What was typed survives a refusal, an ended session and a page that has gone."""

import pytest

from tests.harness.data import PDF
from tests.harness.forms import form_on
from tests.harness.portal import PASSWORD, text_of

NEW_PAGE = "/admin/c/fera2011/pages"
UPLOAD = "/c/fera2011/tracks/au/submit?phase=benchmark"
TEXT = "Three hours of <writing>"


def test_a_refusal_is_a_page_that_can_be_reloaded(portal):
    organiser = portal.organiser()
    refusal = form_on(organiser, NEW_PAGE).send(title="x" * 201, body=TEXT)
    assert [each.status_code for each in (*refusal.history, refusal)] == [303, 422]
    again = organiser.get(refusal.url)
    assert "Use at most 200 characters." in text_of(again)
    assert form_on(organiser, again).values["body"] == TEXT


def test_another_browser_is_not_shown_what_was_typed(portal):
    refusal = form_on(portal.organiser(), NEW_PAGE).send(title=" ", body=TEXT)
    assert form_on(portal.organiser("other"), str(refusal.url)).values["body"] == ""


def test_the_database_cannot_be_read_for_typed_text_or_new_tokens(tmp_path, empty_portal):
    organiser = empty_portal.load().organiser()
    form_on(organiser, NEW_PAGE).send(title=" ", body=TEXT)
    form_on(organiser, "/account", "/account/tokens").send(label="New")
    with empty_portal.site.engine.connect() as connection:
        stored = connection.exec_driver_sql("SELECT content FROM form_records").scalars().all()
    assert len(stored) == 2
    assert not [content for content in stored if b"writing" in content or b"fera_" in content]


def test_a_password_is_not_kept(portal):
    person = portal.person("a")
    form = form_on(person, "/account", "/account/password")
    refusal = form.send(current="a wrong password", password="another new password")
    assert refusal.status_code == 422
    assert "another new password" not in refusal.text


@pytest.mark.parametrize("how", ["revoked", "cookie gone"])
def test_logging_in_again_leads_back_to_what_was_typed(portal, how):
    organiser = portal.organiser()
    form = form_on(organiser, NEW_PAGE)
    if how == "revoked":
        portal.organiser("other").do(f"/admin/accounts/{organiser.id}/change/log-out")
    else:
        organiser.http.cookies.clear()
    login = form.send(title="Rules", body=TEXT)
    assert login.url.path == "/login"
    code = form_on(organiser, login, "/login").send(email=organiser.email, password=PASSWORD)
    back = form_on(organiser, code, "/login/code").send(code=portal.code())
    assert "Your session had ended" in text_of(back)
    assert "The page is added" in text_of(form_on(organiser, back, NEW_PAGE).send())
    assert TEXT in organiser.text("/c/fera2011/posts/1")


@pytest.mark.parametrize("is_logged_in_first", [False, True])
def test_whoever_logs_in_next_is_not_shown_what_was_typed(portal, is_logged_in_first):
    person, other = portal.person("a"), portal.person("b")
    form = form_on(person, "/account", "/account/tokens")
    person.http.cookies.clear()
    if is_logged_in_first:
        person.do("/login", email=other.email, password=PASSWORD)
    page = form.send(label=TEXT)
    if not is_logged_in_first:
        page = form_on(person, page, "/login").send(email=other.email, password=PASSWORD)
    assert other.email in text_of(page)
    assert "Three hours" not in page.text


def test_a_form_from_an_earlier_session_comes_back_filled_in(portal):
    person = portal.person("a")
    form = form_on(person, "/account", "/account/tokens")
    person.do("/login", email=person.email, password=PASSWORD)
    refusal = form.send(label="Lab")
    assert refusal.status_code == 403
    assert form_on(person, refusal, "/account/tokens").values["label"] == "Lab"


def test_a_form_from_another_site_is_not_kept(portal):
    organiser = portal.organiser()
    form = form_on(organiser, NEW_PAGE)
    organiser.http.headers["Sec-Fetch-Site"] = "cross-site"
    refusal = form.send(title="Rules", body=TEXT)
    assert (refusal.status_code, refusal.history) == (403, [])
    assert TEXT not in text_of(refusal)


def test_text_for_a_page_that_has_gone_is_shown(portal):
    organiser = portal.organiser()
    organiser.do(NEW_PAGE, title="Rules", body="Old")
    post = "/admin/c/fera2011/posts/1"
    form = form_on(organiser, post, post)
    organiser.do(f"{post}/delete")
    refusal = form.send(body=TEXT)
    assert refusal.status_code == 404
    assert TEXT in text_of(refusal)


def test_text_for_a_form_that_has_gone_from_its_page_is_shown(portal):
    person, organiser = portal.person("a", approved=False), portal.organiser()
    person.do("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
    form = form_on(organiser, "/admin/agreements/1", "/admin/agreements/1/rejected")
    person.do("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
    refusal = text_of(form.send(reason=TEXT))
    assert "replaced by a newer one" in refusal
    assert f"What you typed Reason {TEXT}" in refusal


def test_an_upload_that_is_refused_unread_goes_back_to_its_page(portal):
    person = portal.person("a")
    headers = {"Referer": f"http://127.0.0.1{UPLOAD}", "Content-Length": str(2**40)}
    refusal = person.http.post(UPLOAD, headers=headers)
    assert (refusal.status_code, refusal.request.method) == (413, "GET")
    assert "Check for free" in text_of(refusal)
