"""The thread that sends mail and clears out what has expired. Every replica may run one."""

import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import structlog

from app.accounts import credentials
from app.core import throttle
from app.core.site import Site
from app.mail.delivery import deliver_due
from app.submissions import drafts

_PAUSE_SECONDS = 1
_TIDY_EVERY_SECONDS = 3600
_SCRATCH_SECONDS = 24 * 3600


@contextmanager
def background_work(site: Site) -> Iterator[None]:
    stop = threading.Event()
    thread = threading.Thread(target=_work, args=(site, stop), daemon=True)
    thread.start()
    yield
    stop.set()
    thread.join(15)


def tidy(site: Site) -> None:
    with site.session() as db:
        for forget in (credentials.forget_expired, throttle.forget_expired, drafts.forget_expired):
            forget(db)
    # What an import left behind when its process was killed.
    for leftover in site.scratch.glob("tmp*/"):
        if leftover.stat().st_mtime < time.time() - _SCRATCH_SECONDS:
            shutil.rmtree(leftover, ignore_errors=True)


def _work(site: Site, stop: threading.Event) -> None:
    next_tidy = time.monotonic() + 60
    while not stop.wait(_PAUSE_SECONDS):
        try:
            with site.session() as db:
                while deliver_due(db) and not stop.is_set():
                    pass
            if time.monotonic() >= next_tidy:
                next_tidy = time.monotonic() + _TIDY_EVERY_SECONDS
                tidy(site)
        except Exception as error:  # the database or disk may be back by the next round
            structlog.get_logger().error("background work failed", error=type(error).__name__)
