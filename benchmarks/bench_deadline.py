"""Uploads that are sent just before a deadline, behind 200 logins from one address."""

import http.client
import time
from collections import Counter
from contextlib import ExitStack, closing
from datetime import UTC, datetime, timedelta

import httpx2

from benchmarks.harness import Row
from benchmarks.population import API, population
from tests.harness.forms import form_on
from tests.harness.portal import PASSWORD

LOGINS, UPLOADS, EARLY_SECONDS = 200, 100, 0.6


_WITHOUT_KERNEL = """
from app.web.http.arrival import TimedProtocol
TimedProtocol._seconds_unread = lambda self: 0
"""


def measure():
    yield Row(
        f"{UPLOADS} uploads sent {EARLY_SECONDS} s before a deadline, behind {LOGINS} logins, "
        "with and without the kernel's time of arrival",
        rush(),
        rush(_WITHOUT_KERNEL),
    )


def rush(change=""):
    with population() as people:
        portal, guest = people.portal, people.portal.guest()
        organiser, person, login = portal.organiser(), portal.person("a"), form_on(guest, "/login")
        tokens = people.add_people(UPLOADS)
        with people.server(change) as server, ExitStack() as stack:

            def send(request):
                connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=300)
                stack.enter_context(closing(connection))
                connection.request("POST", request.url.path, request.read(), dict(request.headers))
                return connection

            logins = [_login(guest, login, person, number) for number in range(LOGINS)]
            uploads = [_upload(token, people.predictions()) for token in tokens]
            deadline = (datetime.now(UTC) + timedelta(seconds=4)).replace(microsecond=0)
            edit = "/admin/c/fera2011/phases/benchmark/edit"
            organiser.do(
                edit, **form_on(organiser, edit).values | {"closes_at": deadline.isoformat()}
            )
            time.sleep(deadline.timestamp() - time.time() - 2 * EARLY_SECONDS)
            logins = list(map(send, logins))
            time.sleep(max(0, deadline.timestamp() - time.time() - EARLY_SECONDS))
            uploads = list(map(send, uploads))
            assert time.time() < deadline.timestamp(), "This machine was too slow to send in time."
            statuses = Counter(each.getresponse().status for each in uploads)
            waited = time.time() - deadline.timestamp()
            assert {each.getresponse().status for each in logins} == {303}
            assert send(_upload(tokens[0], people.predictions())).getresponse().status == 403
    return f"{statuses[201]} scored, the last {waited:.1f} s after the deadline"


def _login(guest, form, person, number):
    fields = {"_once": f"{number}", "email": person.email, "password": PASSWORD}
    return guest.http.build_request("POST", "/login", data=form.values | fields)


def _upload(token, content):
    headers = {"Authorization": f"Bearer {token}"}
    address = f"http://127.0.0.1{API}/submissions"
    return httpx2.Request("POST", address, headers=headers, files={"file": ("au.zip", content)})
