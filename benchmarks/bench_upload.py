"""The main call: FERA's 71 videos from an upload over HTTP to a stored score, on a fresh server."""

import http.client
import io
import statistics
from contextlib import closing

import httpx2
import psutil

import scorer
from app.challenges.lookup import get_challenge
from app.core.actor import COMMAND_LINE
from app.organising.removing import remove_challenge
from benchmarks import reference_scorer
from benchmarks.harness import Row, duration, seconds_of
from benchmarks.population import API, DATABASES, population
from benchmarks.timing import cpu_seconds
from tests.harness.data import write_dataset, zipped

UPLOADS, SERVERS = 10, 5


def measure():
    for database in DATABASES:
        with population(database) as people:
            yield from rows(people, f"real lengths, {database}")
        with population(database) as people:
            use_short_videos(people)
            yield from rows(people, f"226 frames in all, {database}")


def use_short_videos(people):
    """With these there is little to read, so what the portal adds to the scoring counts most."""
    folder = people.portal.folder / "short"
    with people.portal.site.session() as db:
        remove_challenge(db, COMMAND_LINE, get_challenge(db, COMMAND_LINE, "fera2011"))
    people.portal.load(folder=write_dataset(folder))
    truth = scorer.load_truth("au", folder / "au" / "test")
    people.hidden["au"] = {video: truth.labels(video) for video in truth.manifest.videos}


def rows(people, size):
    runs = [first_uploads(people) for _ in range(SERVERS)]
    for what, ours, plain, target in (
        ("Median of a fresh server's first ten uploads", "median", "plain", "0.35"),
        ("The first of them", "first", "plain", ""),
        ("Their mean CPU time in the server", "cpu", "plain cpu", ""),
    ):
        times = (statistics.median(run[key] for run in runs) for key in (ours, plain))
        shares = sorted(run[ours] / run[plain] for run in runs)
        share = f"{statistics.median(shares):.2f} ({shares[0]:.2f} to {shares[-1]:.2f})"
        yield Row(f"{what} ({size})", *map(duration, times), share, target)


def first_uploads(people):
    """Alternates uploads with the plain scorer, which has its truth loaded already."""
    truth = reference_scorer.load(io.BytesIO(zipped(people.hidden["au"])))

    def score_plainly(file):
        reference_scorer.f1_per_au(truth, reference_scorer.load(io.BytesIO(file)))

    uploads = [(token, people.predictions()) for token in people.add_people(UPLOADS)]
    score_plainly(uploads[0][1])
    ours, plain, plain_cpu = [], [], []
    with (
        people.server() as server,
        closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection,
    ):
        worker = psutil.Process(server.process.pid)
        before = sum(worker.cpu_times()[:2])
        for token, file in uploads:
            ours.append(seconds_to_upload(connection, token, file))

            def timed(file=file):
                plain_cpu.append(cpu_seconds(lambda: score_plainly(file)))

            plain.append(seconds_of(timed))
        cpu = (sum(worker.cpu_times()[:2]) - before) / UPLOADS
    medians = {"median": ours, "plain": plain, "plain cpu": plain_cpu}
    return {"first": ours[0], "cpu": cpu} | {k: statistics.median(v) for k, v in medians.items()}


def seconds_to_upload(connection, token, file):
    """Times the request from its first byte to the last byte of the reply."""
    request = httpx2.Request("POST", "http://127.0.0.1", files={"file": ("au.zip", file)})
    headers = {"Authorization": f"Bearer {token}", "Content-Type": request.headers["content-type"]}
    body = request.read()

    def send():
        connection.request("POST", f"{API}/submissions", body, headers)
        reply = connection.getresponse()
        assert (reply.status, b'"score"' in reply.read()) == (201, True)

    return seconds_of(send)
