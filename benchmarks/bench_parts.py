"""What a public and a private part add to an upload, in the server's CPU time."""

import http.client
from contextlib import ExitStack, closing
from datetime import UTC, datetime

import psutil

from benchmarks.bench_upload import seconds_to_upload
from benchmarks.harness import Row, duration
from benchmarks.population import population
from tests.app.parts.steps import edit_phase, stored_parts

ATTEMPTS, DEADLINE = 10, datetime(2199, 1, 1, tzinfo=UTC)
# By title: how many times longer the videos are than FERA's, and how many people upload.
SIZES = {"FERA's 71 videos": (1, 20), "videos 50 times as long": (50, 2)}


def measure():
    for title, (stretch, entrants) in SIZES.items():
        divided, whole = cpu_per_upload(stretch, entrants)
        what = f"Upload {title} with parts, and without"
        yield Row(what, duration(divided), duration(whole), f"{divided / whole:.2f}", "1.2")


def cpu_per_upload(stretch, entrants):
    """Sends the same files to two servers in turn. The first person only warms them up."""
    with ExitStack() as stack:
        connections, tokens, workers = [], [], []
        for setting in ("on", "off"):
            people = stack.enter_context(population(stretch=stretch))
            edit_phase(
                people.portal,
                "benchmark",
                private_part=setting,
                attempts=ATTEMPTS,
                closes_at=DEADLINE,
            )
            assert bool(stored_parts(people.portal)) == (setting == "on")
            tokens.append(people.add_people(entrants + 1))
            server = stack.enter_context(people.server())
            connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
            connections.append(stack.enter_context(closing(connection)))
            workers.append(psutil.Process(server.process.pid))
        files = [people.predictions() for _ in range(ATTEMPTS)]
        for person in range(entrants + 1):
            if person == 1:
                start = [sum(worker.cpu_times()[:2]) for worker in workers]
            for file in files:
                for connection, own in zip(connections, tokens, strict=True):
                    seconds_to_upload(connection, own[person], file)
        spent = [sum(w.cpu_times()[:2]) - before for w, before in zip(workers, start, strict=True)]
    return [seconds / (entrants * ATTEMPTS) for seconds in spent]
