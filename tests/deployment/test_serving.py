"""`fera serve` as whoever runs it sees it: logs, metrics, probes, proxies and signals."""

import os
from contextlib import closing
from http.client import HTTPConnection

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.deployment.remote import Remote, at, events_in, installed, requests_in, serve, workers_of
from tests.deployment.services import is_listening
from tests.harness.data import PDF, emotions, true_emotions, zip_of
from tests.harness.portal import PASSWORD
from tests.harness.servers import free_port, wait_for

pytestmark = pytest.mark.slow

METRICS_TOKEN, MAIL_PASSWORD, PROXY = "token-for-metrics", "password-for-mail", "127.0.0.5"


@pytest.fixture(scope="module")
def portal(tmp_path_factory):
    folder, umask = tmp_path_factory.mktemp("serving"), os.umask(0)
    try:
        with installed(folder) as portal:
            yield portal.load()
    finally:
        os.umask(umask)


@pytest.fixture(scope="module")
def server(portal):
    with serve(
        portal,
        workers=2,
        FERA_PUBLIC_URL=portal.settings.public_url,
        FERA_METRICS_TOKEN=METRICS_TOKEN,
        FERA_TRUSTED_PROXIES=f"{PROXY}, 127.0.1.0/24",
        FERA_SMTP_URL=f"smtp://fera:{MAIL_PASSWORD}@127.0.0.1:{free_port()}",
    ) as server:
        yield server


def samples_of(reply):
    families = text_string_to_metric_families(reply.text)
    return [sample for family in families for sample in family.samples]


def test_logs_are_json_and_hold_no_secret(portal, server):
    local, new_password = portal.person("logged"), "yellow harbour whistles"
    person, guest = at(server.url, local), Remote(server.url)
    person.scored(emotions(1))
    assert person.submit(zip_of({"test_001.txt": "sadness?"})).status_code == 422
    guest.do("/login", email=local.email, password=PASSWORD)
    guest.do("/reset", email=local.email)
    link = portal.mailed_path(local.email)
    guest.text(link)
    assert guest.get(f"{link}/mistyped?token={local.token}").status_code == 404
    guest.do(link, password=new_password)
    wait_for(lambda: len(requests_in(server.log, "/reset/{secret}")) == 2, "the log")
    lines = server.log.read_text().splitlines()
    plain = [line for line in lines if not line.startswith("{")]
    notes = ("Serving ", "No administrator yet", "Set FERA_MAIL_FROM")
    assert [line.startswith(note) for line, note in zip(plain, notes, strict=True)] == [True] * 3
    log = "\n".join(line for line in lines if line not in plain)
    secrets = [PASSWORD, new_password, MAIL_PASSWORD, METRICS_TOKEN, "fera_", "guest_", local.email]
    assert [word for word in (*secrets, *true_emotions().values()) if word in log] == []
    (scored,) = [event for event in events_in(server.log) if event.get("status") == 201]
    assert scored.keys() >= {"timestamp", "level", "method", "route", "ms"}
    assert (scored["user"], scored["client"]) == (local.id, "127.0.0.1")


def test_metrics_need_their_own_token(portal, server):
    for token in ("wrong", METRICS_TOKEN[:-1], portal.organiser().token):
        assert Remote(server.url, token).api("GET", "/metrics").status_code == 401
    assert Remote(server.url).get("/metrics").status_code == 401
    # This process's application has no token set.
    assert portal.guest().api("GET", "/metrics").status_code == 401


def test_metrics_add_up_over_workers(portal, server):
    monitor, workers = Remote(server.url, METRICS_TOKEN), workers_of(server)
    assert len(workers) == 2

    def counted():
        samples = samples_of(monitor.api("GET", "/metrics"))
        ours = [each for each in samples if each.labels.get("route") == "/readyz"]
        return [each.value for each in ours if each.name == "fera_request_seconds_count"]

    for number, paused in enumerate(workers, 1):
        paused.suspend()
        try:
            for _ in range(5):
                assert monitor.get("/readyz").json() == {"status": "ready"}
            assert counted() == [5 * number]
        finally:
            paused.resume()
    before = {each.name: each.value for each in samples_of(monitor.api("GET", "/metrics"))}
    portal.person("counted").scored(emotions(2))
    after = {each.name: each.value for each in samples_of(monitor.api("GET", "/metrics"))}
    for name in ("fera_accounts", "fera_approved_eulas", "fera_submissions"):
        assert after[name] == before[name] + 1


@pytest.mark.parametrize(
    ("source", "forwarded", "client"),
    [
        ("127.0.0.1", "192.0.2.1", "127.0.0.1"),
        (PROXY, "192.0.2.2", "192.0.2.2"),
        (PROXY, "192.0.2.66, 192.0.2.3", "192.0.2.3"),
        (PROXY, "192.0.2.4, 127.0.1.9", "192.0.2.4"),
    ],
)
def test_only_a_trusted_proxy_names_the_client(server, source, forwarded, client):
    earlier = len(requests_in(server.log, "/register"))
    Remote(server.url, source=source).get("/register", headers={"X-Forwarded-For": forwarded})
    (event,) = wait_for(lambda: requests_in(server.log, "/register")[earlier:], "the log")
    assert event["client"] == client


def test_data_is_for_its_owner_alone(portal, server):
    """Whatever the umask, which here hides nothing."""
    applicant = at(server.url, portal.person("applicant", approved=False))
    applicant.do("/c/fera2011/eula", {"file": ("e.pdf", PDF + bytes(2**21))}, version=1)
    paths = [portal.settings.data_dir, *portal.settings.data_dir.rglob("*")]
    assert {"fera.sqlite", "fera.sqlite-wal", "files", "tmp"} < {path.name for path in paths}
    assert [path for path in paths if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("workers", [1, 2])
def test_shutting_down_finishes_an_upload_in_flight(tmp_path, workers):
    path = "/api/v1/challenges/fera2011/tracks/emotion/submissions"
    with installed(tmp_path) as portal, serve(portal.load(), workers=workers) as server:
        person = portal.person("a")
        upload = httpx2.Request("POST", server.url, files={"file": ("p.zip", emotions(0))})
        headers = {"Authorization": f"Bearer {person.token}", "X-Forwarded-For": "192.0.2.1"}
        headers |= {**upload.headers, "Expect": "100-continue"}
        with closing(HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
            connection.request("POST", path, upload.read()[:100], headers)
            assert connection.sock.recv(100).startswith(b"HTTP/1.1 100")
            server.process.terminate()
            if workers == 1:  # with more, the parent holds the port until they have finished
                wait_for(lambda: not is_listening(server.port), "the port to close")
            else:
                wait_for(lambda: len(workers_of(server)) == 1, "the idle worker to stop")
            connection.send(upload.content[100:])
            assert connection.getresponse().status == 201
        assert server.process.wait(60) == 0
        assert person.attempts_left() == 1
    # With no proxy configured, not even loopback is believed.
    assert events_in(server.log)[-1]["client"] == "127.0.0.1"
