"""Memory after a rush of logins, and of backup, restore and verify at a million frames."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from app.accounts import passwords
from app.models.accounts import User, digest_of
from benchmarks.harness import Row, duration, seconds_of
from benchmarks.scorer_inputs import confidence_files, label_files, make_labels, write_zip
from tests.deployment.remote import MANY_ATTEMPTS, Remote, installed, serve
from tests.harness.databases import fresh_database
from tests.harness.portal import PASSWORD

FRAMES, FEW, MANY, LOGINS = 1_000_000, 3, 12, 200
# A child's own getrusage would report this process's peak, which it inherits.
WITH_PEAK = """
import atexit, pathlib
from app.cli.main import cli
atexit.register(lambda: print(pathlib.Path("/proc/self/status").read_text()))
cli()
"""


def measure():
    yield logins()
    for database in ("sqlite", "postgres") if os.environ.get("TEST_POSTGRES_URL") else ("sqlite",):
        yield from upkeep(database)


def logins():
    emails = [f"p{number}@example.org" for number in range(LOGINS)]
    with tempfile.TemporaryDirectory() as folder, installed(Path(folder)) as portal:
        with portal.site.session() as db, db.writing():
            same = {"name": "N", "password_hash": passwords.hash_new(PASSWORD)}
            same |= {"created_at": db.now, "verified_at": db.now}
            db.add_all(User(email=each, email_digest=digest_of(each), **same) for each in emails)
        with serve(portal) as server, ThreadPoolExecutor(LOGINS) as pool:
            worker, guests = (
                psutil.Process(server.process.pid),
                [Remote(server.url) for _ in emails],
            )
            for guest in guests:
                guest.get("/login")
            idle = worker.memory_info().rss

            def log_in(guest, email):
                reply = guest.post("/login", follow=False, email=email, password=PASSWORD)
                assert reply.headers["location"] == "/dashboard"

            seconds = seconds_of(lambda: list(pool.map(log_in, guests, emails)))
            time.sleep(1)
            after = worker.memory_info().rss
    what = f"A worker's memory after {LOGINS} logins at once, which took {duration(seconds)}"
    return Row(what, f"{after / 2**20:.0f} MiB", f"{idle / 2**20:.0f} MiB idle")


def upkeep(database):
    truth, guess = make_labels(FRAMES)
    confidences = list(confidence_files(guess, "%.2f"))
    with (
        tempfile.TemporaryDirectory() as name,
        fresh_database(database) as url,
        installed(Path(name), url) as portal,
    ):
        dataset, upload = portal.folder / "dataset", portal.folder / "upload.zip"
        shutil.unpack_archive(write_zip(upload, label_files(truth)), dataset / "au" / "test")
        (dataset / "challenge.toml").write_text(MANY_ATTEMPTS)
        person, peaks = portal.load(folder=dataset).person("a"), {}
        for number in range(1, MANY + 1):
            guess["test_001"][number, 0] ^= True
            person.scored(write_zip(upload, label_files(guess), confidences).read_bytes(), "au")
            if number in (FEW, MANY):
                peaks[number] = dict(_peaks(portal, database))
    for command, few in peaks[FEW].items():
        what = f"Peak memory of `{command}`, {database}, entries of {FRAMES:,} frames"
        yield Row(what, f"{peaks[MANY][command]} MiB for {MANY}", f"{few} MiB for {FEW}")


def _peaks(portal, database):
    backup = portal.folder / "backup.zip"
    yield "backup", _peak_of(portal.environment, "backup", backup)
    yield "verify", _peak_of(portal.environment, "verify")
    with tempfile.TemporaryDirectory() as folder, fresh_database(database) as url:
        empty = {"FERA_DATA_DIR": folder, "FERA_DATABASE_URL": url or ""}
        yield "restore", _peak_of(empty, "restore", backup)


def _peak_of(environment, *arguments):
    command = [sys.executable, "-c", WITH_PEAK, "admin", *arguments]
    status = subprocess.check_output(command, env=os.environ | environment, text=True)
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024
