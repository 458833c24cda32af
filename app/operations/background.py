"""The threads that send mail, run jobs and clear out what has expired, on every replica."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from app.accounts import credentials
from app.core import pending_files, throttle
from app.core.engine import empty_log
from app.core.site import Site, log_failure
from app.datasets.old_zips import upgrade_old_zips
from app.jobs.resuming import resume_jobs
from app.jobs.running import pause_jobs
from app.mail import outbox
from app.mail.delivery import deliver_due
from app.submissions import drafts

_SCRATCH_SECONDS = 24 * 3600
_SHUTDOWN_SECONDS = 15


@dataclass(frozen=True)
class Chore:
    """Work that is done again and again. It should return soon after the event is set."""

    run: Callable[[Site, threading.Event], object]
    first_after_seconds: float
    pause_seconds: float


@contextmanager
def background_work(site: Site) -> Iterator[None]:
    """Runs each chore in a thread of its own, so that a slow one holds up no other."""
    stop = threading.Event()
    threads = [
        threading.Thread(target=_repeat, args=(chore, site, stop), daemon=True) for chore in _CHORES
    ]
    for thread in threads:
        thread.start()
    yield
    stop.set()
    deadline = time.monotonic() + _SHUTDOWN_SECONDS
    for thread in [*threads, *pause_jobs(site)]:
        thread.join(max(deadline - time.monotonic(), 0))


def tidy(site: Site) -> None:
    with site.session() as db:
        for module in (credentials, throttle, drafts, outbox):
            module.forget_expired(db)
        pending_files.sweep(db)
    empty_log(site.engine)
    # What an import or a restore left behind when its process was killed.
    for leftover in site.scratch.glob("tmp*/"):
        if leftover.stat().st_mtime < time.time() - _SCRATCH_SECONDS:
            shutil.rmtree(leftover, ignore_errors=True)


def _send_mail(site: Site, stop: threading.Event) -> None:
    with site.session() as db:
        while deliver_due(db) and not stop.is_set():
            pass


def _repeat(chore: Chore, site: Site, stop: threading.Event) -> None:
    pause = chore.first_after_seconds
    while not stop.wait(pause):
        pause = chore.pause_seconds
        try:
            chore.run(site, stop)
        except Exception as error:  # the database or disk may be back by the next round
            log_failure("background work failed", error)


_CHORES = (
    Chore(upgrade_old_zips, first_after_seconds=0, pause_seconds=3600),
    Chore(_send_mail, first_after_seconds=1, pause_seconds=1),
    Chore(lambda site, _: resume_jobs(site), first_after_seconds=0, pause_seconds=1),
    Chore(lambda site, _: tidy(site), first_after_seconds=60, pause_seconds=3600),
)
