"""The harness's installations and people, with a real server and a real network between them."""

import json
from contextlib import closing, suppress

import httpx2
import psutil

from app.operations.verify import find_faults
from tests.harness.portal import Person, Portal
from tests.harness.servers import ServerProcess
from tests.support import FERA

MANY_ATTEMPTS = """
[[phases]]
slug = "open"
name = "Open"
opens_at = 2020-01-01
test_release_at = 2020-01-01
attempts = 1000
private_part = "off"
"""


def installed(folder, database_url=None, **settings):
    """An empty installation on the real clock, which is the one that other processes have."""
    return closing(Portal(folder, database_url, now=None, **settings))


def environment_of(portal):
    return portal.environment | {"FERA_STORAGE_URL": portal.settings.storage_url or ""}


def serve(portal, name="server", workers=1, port=None, **variables):
    command = (FERA, "serve", "--workers", str(workers))
    log = portal.folder / f"{name}.log"
    return ServerProcess(log, environment_of(portal) | variables, command, port)


class Remote(Person):
    """Makes a new connection for every request, so that any worker may get it."""

    def __init__(self, url, token="", cookies=None, verify=False, source="127.0.0.1"):
        limits = httpx2.Limits(max_keepalive_connections=0)
        self.token = token
        self.http = httpx2.Client(
            base_url=url,
            cookies=cookies,
            follow_redirects=True,
            timeout=60,
            trust_env=False,
            transport=httpx2.HTTPTransport(verify=verify, limits=limits, local_address=source),
        )


def at(url, person):
    """The same person, with their token and a copy of their cookies."""
    return Remote(url, person.token, person.http.cookies)


def faults_of(portal):
    with portal.site.session() as db:
        return list(find_faults(db))


def events_in(log):
    return [json.loads(line) for line in log.read_text().splitlines() if line.startswith("{")]


def requests_in(log, route):
    return [event for event in events_in(log) if event.get("route") == route]


def workers_of(server):
    found = []
    for child in psutil.Process(server.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            if "spawn_main" in " ".join(child.cmdline()):
                found.append(child)
    return found
