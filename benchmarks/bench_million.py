"""Uploads of a million frames, in ABAW's formats, to one `fera serve` worker on loopback.

It needs `curl`. It also runs on PostgreSQL when TEST_POSTGRES_URL is set.
"""

import json
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import psutil
from sklearn.metrics import f1_score

import scorer
from benchmarks import reference_tracks as plain
from benchmarks.harness import Row, duration, seconds_of
from benchmarks.population import DATABASES, connection
from tests.harness.databases import fresh_database
from tests.harness.portal import Portal
from tests.harness.servers import ServerProcess

VIDEOS, AT_ONCE, REPEATS = 200, 8, 5
HOME = "/c/fera2011"
API = "/api/v1/challenges/fera2011"
# The most that an upload may take, as a share of the plain scorer's time.
TARGETS = {"au": 1 / 3, "va": 1.5}


class Track:
    """Made-up labels with a tenth of the frames unannotated, and predictions for them."""

    def __init__(self, folder, slug, frames):
        self.folder, self.slug, self.rules = folder, slug, scorer.preset(f"abaw-{slug}")
        self.targets, self.rng = list(self.rules.targets), np.random.default_rng(7)
        self.shape, length = (frames, len(self.targets)), frames // VIDEOS
        self.keys = [f"video{v}/{f:05d}.jpg" for v in range(VIDEOS) for f in range(1, length + 1)]
        self.labels = self._as_values(self.rng.uniform(-1, 1, self.shape))
        labels = np.where((np.arange(frames) % 70 < 7)[:, None], self.rules.missing, self.labels)
        self.truth = pd.DataFrame(labels.astype(self.labels.dtype), self.keys, self.targets)
        (place := folder / "dataset" / slug / "test").mkdir(parents=True)
        for video, rows in enumerate(np.split(self.truth.to_numpy(), VIDEOS)):
            pl.DataFrame(rows, self.targets, orient="row").write_csv(place / f"video{video}.txt")

    def _as_values(self, numbers):
        if self.rules.values == "binary":
            return (numbers > 0.5).astype(np.int8)
        return numbers.clip(-1, 1).round(6)

    def _write(self, name, values):
        table = pl.DataFrame(values, self.targets, orient="row")
        path = self.folder / f"{self.slug}-{name}.txt"
        table.insert_column(0, pl.Series("image_location", self.keys)).write_csv(path)
        return path

    def predictions(self, name):
        """Writes a file that nobody has sent yet."""
        return self._write(name, self._as_values(self.labels + self.rng.normal(0, 0.4, self.shape)))

    def confidences(self):
        return self._write("scores", (self.labels + self.rng.normal(0, 0.4, self.shape)).round(4))

    def score_plainly(self, path):
        """Scores as an organiser's own script would, with the labels already in memory."""
        metric = f1_score if self.rules.values == "binary" else plain.ccc
        predicted = plain.load(path, self.truth)
        scores = plain.by_target(metric, self.truth, predicted, self.rules.missing, whole_row=True)
        return np.mean(list(scores.values()))


def measure(frames=1_000_000, databases=DATABASES):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        tracks = [Track(folder, slug, frames) for slug in TARGETS]
        toml = "".join(f'[tracks.{slug}]\npreset = "abaw-{slug}"\n' for slug in TARGETS)
        (folder / "dataset" / "challenge.toml").write_text(toml)
        for database in databases:
            with (
                fresh_database(database) as url,
                closing(Portal(folder / database, url, now=None)) as portal,
            ):
                portal.load(folder=folder / "dataset")
                people = [portal.person(f"p{n}") for n in range(REPEATS + AT_ONCE + 2)]
                with ServerProcess(folder / "server.log", portal.environment) as server:
                    rows = [one_upload(server, track, people[: REPEATS + 1]) for track in tracks]
                    rows += many_uploads(server, tracks[0], people[-AT_ONCE:], people[0])
            for row in rows:
                yield Row(f"{row.what} ({database})", row.ours, row.plain, row.ratio, row.target)


def upload(server, person, track, paths):
    """Returns the score and the seconds taken. Sending from here would slow the other requests."""
    command = ["curl", "-sS", "--fail-with-body", "--noproxy", "*", "-w", "\\n%{time_total}"]
    command += ["-H", f"Authorization: Bearer {person.token}", *(f"-Ffile=@{p}" for p in paths)]
    output = subprocess.check_output(
        [*command, f"{server.url}{API}/tracks/{track.slug}/submissions"]
    )
    reply, seconds = output.splitlines()
    return json.loads(reply)["result"]["score"], float(seconds)


def one_upload(server, track, people):
    """Takes medians of alternating runs, after one that loads the labels."""
    path, pairs = track.predictions("single"), []
    expected = track.score_plainly(path)
    for person in people:
        score, seconds = upload(server, person, track, [path])
        assert abs(score - expected) <= 5e-5, (score, expected)
        pairs.append((seconds, seconds_of(lambda: track.score_plainly(path))))
    ours, theirs = (statistics.median(side) for side in zip(*pairs[1:], strict=True))
    size = path.stat().st_size / 1e6
    return Row(
        f"Upload to score, `abaw-{track.slug}`, {len(track.keys):,} frames, {size:.0f} MB",
        duration(ours),
        f"pandas and scikit-learn, offline: {duration(theirs)}",
        f"{ours / theirs:.2f} of its time",
        f"{TARGETS[track.slug]:.2g}",
    )


def many_uploads(server, track, people, bystander):
    """Someone else views pages and saves a description all the while."""
    paths, worker = (
        [track.predictions("many"), track.confidences()],
        psutil.Process(server.process.pid),
    )
    entries = f"{API}/tracks/{track.slug}/submissions"
    with connection(server, bystander) as http, ThreadPoolExecutor(AT_ONCE + 1) as pool:
        entry = http.get(entries).json()["submissions"][0]["id"]
        pages = ["/", f"{HOME}/dashboard", f"{HOME}/tracks/{track.slug}/leaderboard"]
        requests = [("GET", page, None) for page in pages]
        requests.append(("PATCH", f"{entries}/{entry}", {"method": "Net"}))

        def slowest_request():
            replies = [http.request(verb, path, json=body) for verb, path, body in requests]
            return max(
                (r.raise_for_status().elapsed.total_seconds(), r.request.method) for r in replies
            )

        slowest_request()
        idle, _ = max(slowest_request() for _ in range(20))
        uploads = [pool.submit(upload, server, person, track, paths) for person in people]

        def sample(take, pause):
            found = [take()]
            while not all(each.done() for each in uploads):
                time.sleep(pause)
                found.append(take())
            return max(found)

        peak = pool.submit(sample, lambda: worker.memory_info().rss, 0.01)
        slowest, verb = sample(slowest_request, 0.1)
        last = max(each.result()[1] for each in uploads)
    what = f"{AT_ONCE} such `abaw-au` uploads at once, with confidences"
    return [
        Row(
            f"Slowest other page or write during {what}",
            f"{duration(slowest)}, a {verb}",
            f"Without uploads: {duration(idle)}",
            target="0.5 s",
        ),
        Row(
            f"Peak memory of the worker during {what}",
            f"{peak.result() / 1e6:.0f} MB",
            target="1 GB",
        ),
        Row(f"Time until the last reply to {what}", duration(last), target="6 s"),
    ]
