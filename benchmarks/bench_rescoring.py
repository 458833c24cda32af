"""A label fix for 200 submissions of a million frames, in one `fera serve` worker on loopback.

The submissions are copies of one, with confidences, that share its stored file. Each is still
loaded and scored by itself. It also runs on PostgreSQL when TEST_POSTGRES_URL is set.
"""

import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from sqlalchemy import func, insert, select

import scorer
from app.models.labels import Evaluation
from app.models.submissions import Submission
from benchmarks.harness import Row, duration, seconds_of
from benchmarks.population import DATABASES, connection, send_form
from tests.harness.data import zip_folder, zipped
from tests.harness.databases import fresh_database
from tests.harness.portal import Portal
from tests.harness.servers import ServerProcess

PRESET, VIDEOS, EARLY = "abaw-au", 200, 10


def write_labels(folder, labels):
    folder.mkdir(parents=True)
    for video, rows in labels.items():
        table = pl.DataFrame(rows, list(scorer.preset(PRESET).targets), orient="row")
        table.write_csv(folder / f"{video}.txt")
    return folder


def made_up(rng, frames):
    shape = (frames // VIDEOS, len(scorer.preset(PRESET).targets))
    return {f"video{n}": (rng.random(shape) < 0.3).astype(np.int8) for n in range(VIDEOS)}


def copy_submission(portal, count):
    """Makes copies of the only submission, and of its score, until there are `count`."""
    with portal.site.session() as db, db.writing():
        submissions, evaluations = Submission.__table__, Evaluation.__table__
        submission, evaluation = (
            {
                key: value
                for key, value in db.execute(select(t)).one()._mapping.items()
                if key != "id"
            }
            for t in (submissions, evaluations)
        )
        for _ in range(count - 1):
            copy = db.scalar(insert(submissions).values(submission).returning(submissions.c.id))
            db.execute(insert(evaluations).values(evaluation | {"submission_id": copy}))


def measure(frames=1_000_000, entries=200, databases=DATABASES):
    rng = np.random.default_rng(7)
    with tempfile.TemporaryDirectory() as name:
        folder, truth, guessed = Path(name), made_up(rng, frames), made_up(rng, frames)
        write_labels(folder / "dataset" / PRESET / "test", truth)
        fix = zip_folder(write_labels(folder / "fix", truth | {"video0": guessed["video0"]}))
        confidences = {v: (x + rng.normal(0, 0.4, x.shape)).round(4) for v, x in guessed.items()}
        predictions = zipped(guessed, confidences=confidences, protocol=PRESET)
        for database in databases:
            with (
                fresh_database(database) as url,
                closing(Portal(folder / database, url, now=None)) as portal,
            ):
                portal.load(folder=folder / "dataset").person("a").scored(predictions, PRESET)
                copy_submission(portal, entries)
                yield from rescore(portal, fix, entries, f"{frames:,} frames ({database})")


def rescore(portal, fix, entries, size):
    """Uploads the fix, and watches the worker until every submission has its new score."""
    organiser, peaks, waits = portal.organiser(), {}, []
    scored = select(func.count()).where(Evaluation.label_version == 2)
    with (
        ServerProcess(portal.folder / "server.log", portal.environment) as server,
        connection(server, organiser) as http,
        portal.site.session() as db,
    ):
        worker, done, peak = psutil.Process(server.process.pid), 0, 0
        http.get("/").raise_for_status()
        action, files = f"/admin/c/fera2011/data/{PRESET}", {"test": ("fix.zip", fix)}
        page = send_form(http, organiser, action, files).headers["location"]
        while done < entries:
            for _ in range(50):
                peak = max(peak, worker.memory_info().rss)
                time.sleep(0.01)
            waits.append(seconds_of(lambda: http.get("/c/fera2011").raise_for_status()))
            assert "Dismiss" not in http.get(page).text, "the job has failed"
            done = db.scalar(scored)
            peaks[done] = peak
        seconds = sum(worker.cpu_times()[:2])
    early = next(peak for done, peak in peaks.items() if done >= min(EARLY, entries))
    yield Row(
        f"Peak memory while rescoring {entries} submissions with confidences, {size}",
        f"{peak / 1e6:.0f} MB",
        f"After the first {EARLY}: {early / 1e6:.0f} MB",
        target="500 MB",
    )
    yield Row(f"Processor time of that, for each submission, {size}", duration(seconds / entries))
    yield Row(f"Slowest home page meanwhile, {size}", duration(max(waits)), target="0.5 s")
