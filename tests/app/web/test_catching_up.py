"""Making a ranking final waits for the uploads that arrived in time, in whichever process."""

import http.client
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import timedelta

import httpx2
import pytest
from sqlalchemy import select

from app.challenges import catching_up
from app.models.challenges import Phase
from tests.harness.data import emotions
from tests.harness.portal import CLOSES, text_of
from tests.harness.servers import ServerProcess, serving, wait_for

PHASE = "/admin/c/fera2011/phases/open"
SUBMISSIONS = "/api/v1/challenges/fera2011/tracks/emotion/submissions"
ONE_PHASE = '[[phases]]\nslug = "open"\nname = "Open"\nopens_at = 2020-01-01\n'
# A server whose uploads leave a mark, and wait for their turn until the gate exists.
SERVER = """
import asyncio, contextlib, os, pathlib
from app.cli.main import cli
from app.web.http import access

gate = pathlib.Path(os.environ["GATE"])

@contextlib.asynccontextmanager
async def worker_for(context):
    gate.with_name(f"arrived-{context.actor.id}").touch()
    while not gate.exists():
        await asyncio.sleep(0.02)
    yield

access.worker_for = worker_for
cli()
"""


def start_upload(url, person, wrong, withheld=0):
    """Sends an upload but for its last `withheld` bytes, and does not wait for the reply."""
    headers = {"Authorization": f"Bearer {person.token}"}
    request = httpx2.Request("POST", url, headers=headers, files={"file": ("p", emotions(wrong))})
    body, connection = request.read(), http.client.HTTPConnection(url.removeprefix("http://"))
    connection.request("POST", SUBMISSIONS, body[: len(body) - withheld], dict(request.headers))
    return closing(connection)


@pytest.mark.slow
def test_finalising_waits_for_busy_and_stalled_processes_but_not_for_a_killed_one(
    empty_portal, monkeypatch
):
    portal, gate = empty_portal, empty_portal.folder / "gate"
    portal.now = None
    organiser = portal.load(ONE_PHASE).organiser()
    people = [portal.person(handle) for handle in ("busy", "stalled", "killed")]
    environment = portal.environment | {"GATE": str(gate)}
    command = (sys.executable, "-c", SERVER, "serve")
    with ExitStack() as stack:
        started = [ServerProcess(portal.folder / "log", environment, command) for _ in people]
        _, stalled, killed = servers = [stack.enter_context(each) for each in started]
        stalled.process.send_signal(signal.SIGSTOP)
        stack.callback(stalled.process.send_signal, signal.SIGCONT)
        uploads = [
            stack.enter_context(start_upload(server.url, person, wrong))
            for wrong, (server, person) in enumerate(zip(servers, people, strict=True))
        ]
        wait_for(lambda: len(list(gate.parent.glob("arrived-*"))) == 2, "the uploads")
        killed.kill()
        organiser.do(f"{PHASE}/close")
        with monkeypatch.context() as hurried:
            hurried.setattr(catching_up, "PATIENCE_SECONDS", 1.5)
            assert "still being scored" in text_of(organiser.post(f"{PHASE}/finalise"))

        monkeypatch.setattr(catching_up, "SILENCE_SECONDS", 4)
        with ThreadPoolExecutor(1) as pool:
            finalising = pool.submit(organiser.do, f"{PHASE}/finalise")
            stalled.process.send_signal(signal.SIGCONT)
            # Those that answer are waited for, even after the silent one is given up.
            time.sleep(5)
            gate.touch()
            assert [upload.getresponse().status for upload in uploads[:2]] == [201, 201]
            assert "The ranking is final" in text_of(finalising.result())
    assert organiser.ranking() == [(1, "busy"), (2, "stalled")]


@pytest.mark.parametrize("database", ["sqlite"])
def test_an_upload_that_never_ends_holds_up_the_ranking_only_briefly(contest, monkeypatch):
    organiser, person = contest.organiser(), contest.person("slow")
    finalise = "/admin/c/fera2011/phases/challenge/finalise"
    with serving(contest.app) as url, start_upload(url, person, 1, withheld=10):
        httpx2.get(f"{url}/healthz", trust_env=False)
        contest.now = CLOSES
        with monkeypatch.context() as hurried:
            hurried.setattr(catching_up, "PATIENCE_SECONDS", 2)
            assert organiser.post(finalise).status_code == 409
        contest.now = CLOSES + timedelta(seconds=30)
        organiser.do(finalise)


def test_closing_now_does_not_shut_out_what_arrived_in_the_same_second(empty_portal):
    empty_portal.now = None
    organiser = empty_portal.load(ONE_PHASE).organiser()
    before = empty_portal.site.clock()
    organiser.do(f"{PHASE}/close")
    with empty_portal.site.session() as db:
        assert before < db.scalar(select(Phase.closes_at)) <= db.now
