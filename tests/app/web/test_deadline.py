"""A request counts from its arrival, however long it then waits."""

import http.client
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import httpx2
import pytest

from app.accounts import passwords
from app.web.http.arrival import TimedProtocol
from tests.harness.data import emotions
from tests.harness.forms import form_on
from tests.harness.portal import CLOSES, PASSWORD
from tests.harness.servers import serving, wait_for

SUBMISSIONS = "/api/v1/challenges/fera2011/tracks/emotion/submissions"


@pytest.mark.parametrize("interface", ["api", "browser"])
def test_a_request_that_lay_unread_over_the_deadline_is_on_time(contest, interface):
    person = contest.person("a")
    if interface == "api":
        headers = {"Authorization": f"Bearer {person.token}"}
        files = {"file": ("p.zip", emotions(1))}
        request = person.http.build_request("POST", SUBMISSIONS, headers=headers, files=files)
    else:
        page = person.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(1))})
        form = form_on(person, page, page.url.path)
        request = person.http.build_request("POST", form.action, data=form.values)
    is_stuck, may_go_on = threading.Event(), threading.Event()

    async def app(scope, receive, send):
        if scope.get("path") == "/healthz":
            is_stuck.set()
            may_go_on.wait(30)  # the whole event loop stands still
        await contest.app(scope, receive, send)

    with serving(app, http=TimedProtocol) as url:
        address = url.removeprefix("http://")
        blocker, sender = http.client.HTTPConnection(address), http.client.HTTPConnection(address)
        with closing(blocker), closing(sender):
            blocker.request("GET", "/healthz")
            assert is_stuck.wait(30)
            sender.request("POST", request.url.path, request.read(), dict(request.headers))
            # From here the clock runs, and reaches the deadline after a fifth of a second.
            offset = CLOSES - timedelta(seconds=0.2) - datetime.now(UTC)
            contest.site.clock = lambda: datetime.now(UTC) + offset
            time.sleep(0.6)
            may_go_on.set()
            assert sender.getresponse().status in (201, 303)
    assert len(person.submissions(params={"phase": "challenge"})) == 1


def test_uploads_are_scored_while_every_login_waits_for_its_hash(contest, monkeypatch):
    person, guest = contest.person("a"), contest.guest()
    form, cookies = form_on(guest, "/login"), dict(guest.http.cookies)
    arrived, may_go_on, matches = [], threading.Event(), passwords.matches
    monkeypatch.setattr(passwords, "matches", lambda *a: may_go_on.wait(60) and matches(*a))

    async def app(scope, receive, send):
        arrived.append(scope.get("path"))
        await contest.app(scope, receive, send)

    with (
        serving(app) as url,
        httpx2.Client(base_url=url, cookies=cookies, timeout=30, trust_env=False) as client,
        ThreadPoolExecutor(40) as pool,
    ):
        for number in range(40):
            typed = {"email": f"{number}@example.org", "password": PASSWORD}
            pool.submit(client.post, "/login", data=form.values | typed)
        wait_for(lambda: arrived.count("/login") == 40, "the logins")
        try:
            headers = {"Authorization": f"Bearer {person.token}"}
            reply = client.post(SUBMISSIONS, headers=headers, files={"file": ("p", emotions(1))})
        finally:
            may_go_on.set()
    assert reply.status_code == 201
