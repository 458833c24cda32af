import re
from contextlib import closing
from datetime import timedelta

import pytest

from tests.app.accounts.steps import NEW_PASSWORD, is_logged_in, log_in, register
from tests.harness.forms import form_on
from tests.harness.portal import PASSWORD, Portal, text_of


def test_register_confirm_log_in_and_out(portal):
    person = portal.guest()
    register(person, " New@Example.org ")
    assert log_in(person, "new@example.org").status_code == 422
    link = portal.mailed_path("new@example.org")
    assert person.post(link, password="someone else's").status_code == 422
    assert "Sign the EULA" in text_of(person.do(link, password=PASSWORD))
    session = person.http.cookies["fera_session"]
    person.do("/logout")
    person.http.cookies.set("fera_session", session, "127.0.0.1")
    assert not is_logged_in(person)
    assert portal.guest().post(link, password=PASSWORD).status_code == 422
    assert log_in(person, "NEW@example.org").url.path == "/c/fera2011/dashboard"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"password": "password123"}, "too common"),
        ({"password": "new@example.org"}, "too common"),
        ({"password": "short"}, "8 to 256"),
        ({"institution": " "}, "Fill this in"),
        ({"email": "a@b.org\nBcc: c@d.org"}, "Give an address"),
    ],
)
def test_a_refused_registration_keeps_what_was_typed(portal, fields, cause):
    refusal = register(portal.guest(), **fields)
    assert refusal.status_code == 422
    assert cause in text_of(refusal)
    assert 'value="Chile"' in refusal.text
    assert PASSWORD not in refusal.text


def test_no_reply_tells_who_has_an_account(portal):
    known = portal.person("known")

    def replies(email):
        guest = portal.guest()
        asked = [log_in(guest, email, "wrong guess"), guest.post("/reset", email=email)]
        asked += [register(guest, email, password=NEW_PASSWORD), log_in(guest, email, NEW_PASSWORD)]
        return [
            (reply.status_code, reply.url, text_of(reply).replace(email, "")) for reply in asked
        ]

    assert replies(known.email) == replies("unknown@example.org")
    assert log_in(portal.guest(), known.email).status_code == 200


def test_a_reset_link_works_once_and_ends_all_access(portal):
    person, guest = portal.person("a"), portal.guest()
    guest.http.headers["Host"] = "elsewhere.example"
    guest.do("/reset", email=person.email)
    link = portal.mailed_path(person.email)
    assert "elsewhere" not in portal.mails(person.email)[-1].body
    guest.do(link, password=NEW_PASSWORD)
    assert guest.post(link, password=PASSWORD).status_code == 422
    assert not is_logged_in(person)
    assert person.api("GET", "status").status_code == 401
    assert [log_in(guest, person.email, p).status_code for p in (PASSWORD, NEW_PASSWORD)] == [
        422,
        200,
    ]


def test_links_and_sessions_expire(portal):
    person, organiser = portal.person("a"), portal.organiser()
    person.do("/reset", email=person.email)
    portal.now += timedelta(hours=13)
    assert (is_logged_in(person), is_logged_in(organiser)) == (True, False)
    portal.now += timedelta(days=4)
    assert person.post(portal.mailed_path(person.email), password=NEW_PASSWORD).status_code == 422
    assert not is_logged_in(person)
    assert person.api("GET", "status").status_code == 200


def test_changing_the_password_ends_other_sessions(portal):
    person, elsewhere = portal.person("a"), portal.guest()
    log_in(elsewhere, person.email)
    assert (
        person.post("/account/password", current="wrong", password=NEW_PASSWORD).status_code == 422
    )
    person.do("/account/password", current=PASSWORD, password=NEW_PASSWORD)
    assert (is_logged_in(person), is_logged_in(elsewhere)) == (True, False)


@pytest.mark.parametrize("target", ["//elsewhere.example", "https://elsewhere.example", "/\\x"])
def test_login_never_leads_off_the_site(portal, target):
    reply = log_in(portal.guest(), portal.person("a").email, follow=False, next=target)
    assert reply.headers["location"] == "/"


def test_tokens_are_shown_once_stored_hashed_and_revocable(tmp_path):
    with closing(Portal(tmp_path).load()) as portal:
        person = portal.person("a")
        person.token = re.search(r"fera_\w{48}", person.do("/account/tokens", label="Lab").text)[0]
        assert person.api("GET", "status").status_code == 200
        page = person.get("/account").text
        stored = b"".join(path.read_bytes() for path in (tmp_path / "data").glob("fera.sqlite*"))
        assert b"$argon2id$" in stored
        for secret in (person.token, PASSWORD, person.http.cookies["fera_session"]):
            assert secret not in page
            assert secret.encode() not in stored
        person.do(re.search(r"/account/credentials/\d+/revoke", page)[0])
        assert person.api("GET", "status").status_code == 401


def test_disabling_ends_sessions_and_tokens_for_good(portal):
    person, organiser = portal.person("a"), portal.organiser()
    change = f"/admin/accounts/{person.id}/change"
    organiser.do(f"{change}/disable")
    assert log_in(portal.guest(), person.email).status_code == 422
    organiser.do(f"{change}/enable")
    assert not is_logged_in(person)
    assert person.api("GET", "status").status_code == 401
    assert log_in(person, person.email).status_code == 200
    assert organiser.post(f"/admin/accounts/{organiser.id}/change/disable").status_code == 409


def test_an_organiser_has_no_powers_without_a_second_factor(contest):
    person = contest.person("a")
    contest.organiser().do(f"/admin/accounts/{person.id}/change/promote")
    assert person.api("GET", "status").status_code == 401
    set_up = log_in(person, person.email)
    assert set_up.url.path == person.get("/admin/accounts").url.path == "/account/two-step"
    assert person.post("/account/tokens", label="Shortcut").status_code == 403
    assert "hidden until" in person.text("/c/fera2011/leaderboard")
    key = re.search(r"\b[A-Z2-7]{32}\b", text_of(set_up))[0]
    assert person.post("/account/two-step", code="000000", password=PASSWORD).status_code == 422
    enabled = person.do("/account/two-step", code=contest.code(key), password=PASSWORD)
    assert person.get("/admin/accounts").url.path == "/admin/accounts"

    def gets_in(code):
        guest = contest.guest()
        assert log_in(guest, person.email).url.path == "/login/code"
        assert not is_logged_in(guest)
        guest.post("/login/code", code=code)
        return is_logged_in(guest)

    recovery = re.search(r"(\w{4}-){5}\w{4}", text_of(enabled))[0]
    assert not gets_in(contest.code(key))
    contest.now += timedelta(seconds=30)
    assert [gets_in(code) for code in (contest.code(key), recovery.lower(), recovery)] == [
        True,
        True,
        False,
    ]


def test_second_factor_guesses_are_throttled(portal):
    organiser, guest = portal.organiser(), portal.guest()
    log_in(guest, organiser.email)
    assert [guest.post("/login/code", code="12345é").status_code for _ in range(10)] == [422] * 10
    assert guest.post("/login/code", code=portal.code()).status_code == 429


def test_account_search_takes_text_literally(portal):
    portal.person("a", name="Émile 100%")
    portal.person("b", name="Other")
    organiser = portal.organiser()
    for query, wanted in (("émile", ["a"]), ("%", ["a"]), ("' OR 1=1 --", [])):
        page = text_of(organiser.get("/admin/accounts", params={"q": query}))
        assert [handle for handle in "ab" if f" {handle}@example.org" in page] == wanted


def test_cookies_and_headers_are_strict_under_tls(tmp_path):
    with closing(Portal(tmp_path, public_url="https://fera.example.org").load()) as portal:
        reply = log_in(portal.guest(), portal.person("a").email, follow=False)
    strict = r"__Host-fera_(\w+)=\w+; HttpOnly;.* Path=/; SameSite=lax; Secure"
    cookies = [re.fullmatch(strict, each) for each in reply.headers.get_list("set-cookie")]
    assert {cookie and cookie[1] for cookie in cookies} == {"session", "device"}
    assert "max-age" in reply.headers["strict-transport-security"]
    assert "unsafe" not in reply.headers["content-security-policy"]


@pytest.mark.parametrize("path", ["/register", "/reset", "/account/address"])
def test_a_dead_link_says_so_before_a_password_is_typed(portal, path):
    person = portal.person("a")
    email = person.email if path == "/reset" else "new@example.org"
    person.do(path, email=email, name="N", institution="I", country="C", password=PASSWORD)
    link = portal.mailed_path(email)
    assert 'type="password"' in portal.guest().get(link).text
    portal.now += timedelta(days=3)
    page = portal.guest().get(link)
    assert (page.status_code, 'type="password"' in page.text) == (410, False)
    assert "has expired" in text_of(page)


def test_the_current_session_is_marked(portal):
    person, elsewhere = portal.person("a"), portal.guest()
    log_in(elsewhere, person.email)
    page = person.get("/account").text.partition("<h2>Sessions")[2]
    assert page.count("this session") == 1
    (other,) = re.findall(r'action="(/account/credentials/\d+/revoke)"', page)
    person.do(other)
    assert (is_logged_in(person), is_logged_in(elsewhere)) == (True, False)


def test_a_disabled_account_is_told_so_and_its_deletion_frees_the_address(portal):
    person, admin = portal.person("a"), portal.organiser()
    admin.do(f"/admin/accounts/{person.id}/change/disable")
    for ask in (register, lambda guest, email: guest.do("/reset", email=email)):
        ask(portal.guest(), person.email)
        assert "has disabled" in portal.mails(person.email)[-1].body
    admin.do(f"/admin/accounts/{person.id}/delete", password=PASSWORD)
    guest = portal.guest()
    register(guest, person.email)
    guest.do(portal.mailed_path(person.email), password=PASSWORD)
    assert is_logged_in(guest)


def test_the_audit_log_is_searched_by_name(portal):
    portal.person("a", name="Émile Zola")
    portal.person("b", name="Someone Else")
    page = portal.organiser().text("/admin/audit?q=émile")
    assert "eula.approved" in page
    assert ("Émile Zola" in page, "Someone Else" in page) == (True, False)


def test_only_the_flag_that_says_so_makes_an_administrator(empty_portal):
    add = ("user", "add", "a@example.org", "--password-stdin")
    assert empty_portal.command(*add, "--organiser", stdin=PASSWORD).exit_code == 2
    assert "as an administrator" in empty_portal.command(*add, "--admin", stdin=PASSWORD).output


@pytest.mark.parametrize("is_sent", [False, True])
def test_a_code_that_comes_too_late_leads_back_to_the_password(portal, is_sent):
    email, browser = portal.organiser().email, portal.guest()
    page = browser.do("/login", email=email, password=PASSWORD, next="/admin/audit")
    portal.now += timedelta(minutes=11)
    late = form_on(browser, page).send(code=portal.code()) if is_sent else browser.get(page.url)
    assert "timed out" in text_of(late)
    code = form_on(browser, late, "/login").send(email=email, password=PASSWORD)
    assert form_on(browser, code).send(code=portal.code()).url.path == "/admin/audit"


def test_setting_up_two_step_login_says_that_the_key_is_new_after_a_time_out(portal):
    person = portal.person("a")
    form = form_on(person, "/account/two-step")
    portal.now += timedelta(days=15)
    login = form.send(code="123456", password=PASSWORD)
    back = form_on(person, login, "/login").send(email=person.email, password=PASSWORD)
    assert "The key is new" in text_of(back)
