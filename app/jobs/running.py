"""Runs jobs: in the request while they are quick, and otherwise in the server's background."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from weakref import WeakSet

from filelock import Timeout
from sqlalchemy import select, update

import scorer
from app.core.actor import Actor
from app.core.errors import Conflict, NeedsConfirmation, PortalError
from app.core.site import Db, Site, log_failure
from app.jobs.folders import folder_of, local_keys, lock_of
from app.jobs.work import WORK, Run
from app.models.accounts import User
from app.models.challenges import Challenge
from app.models.jobs import Job

# A request hands its job over to the background once it has worked on it for this long.
REQUEST_SECONDS = 4
_REPORT_SECONDS = 1
_MOST_CRASHES = 3
_FAULT = "The server could not finish this, perhaps for lack of disk space. Its log says more."
_with_background: WeakSet[Site] = WeakSet()


class _Interrupted(Conflict):
    """Leaves a job as it is, to be taken up again unless it was cancelled."""


def run_in_request(db: Db, job: Job) -> None:
    """Works on a job for a few seconds, or to its end if nothing runs in the background.

    The caller holds its lock. A refusal is raised, for the form to show.
    """
    started = time.monotonic()

    def is_slow() -> bool:
        return db.site in _with_background and time.monotonic() - started > REQUEST_SECONDS

    _run(db, job, is_slow)


def run_waiting_jobs(site: Site, stop: threading.Event) -> None:
    """Does this machine's unfinished jobs, the oldest first. The server calls it every second."""
    _with_background.add(site)
    if not (keys := local_keys(site)):
        return
    with site.session() as db:
        query = select(Job.id, Job.key).where(Job.key.in_(keys), Job.state == "working")
        for job_id, key in db.execute(query.order_by(Job.id)).all():
            with suppress(Timeout), lock_of(folder_of(site, key)):
                job = db.get(Job, job_id, populate_existing=True)
                if job and job.state == "working" and not stop.is_set():
                    with keeping_failure(db, job_id):
                        _run(db, job, stop.is_set)
            remove_folder_if_over(db, job_id, key)


def remove_folder_if_over(db: Db, job_id: int, key: str) -> None:
    if db.scalar(select(Job.state).filter_by(id=job_id)) not in ("working", "asking"):
        shutil.rmtree(folder_of(db.site, key), ignore_errors=True)


@contextmanager
def keeping_failure(db: Db, job_id: int) -> Iterator[None]:
    """Records a failure with the job, for its page to show."""
    try:
        yield
    except scorer.Refused as refusal:
        problems = [problem.message for problem in refusal.problems]
        message = "These files were not accepted. Nothing was stored."
        _update(db, job_id, state="failed", outcome={"message": message, "problems": problems})
    except PortalError as error:
        _update(db, job_id, state="failed", outcome={"message": str(error)})
    except Exception as error:
        log_failure("job failed", error)
        db.rollback()
        _update(db, job_id, state="failed", outcome={"message": _FAULT})


def _run(db: Db, job: Job, should_pause: Callable[[], bool]) -> None:
    job_id, work, reported_at = job.id, WORK[job.kind], time.monotonic()

    def progress(step: str, done: int, total: int) -> None:
        nonlocal reported_at
        is_paused = should_pause()
        if is_paused or time.monotonic() - reported_at > _REPORT_SECONDS:
            is_wanted = _update(db, job_id, step=step, done=done, total=total)
            reported_at = time.monotonic()
            if is_paused or not is_wanted:
                raise _Interrupted

    if job.crashes >= _MOST_CRASHES:
        raise Conflict("The server stopped three times during this work, so it was given up.")
    challenge, folder = db.find(Challenge, job.challenge_id), folder_of(db.site, job.key)
    run = Run(db, _actor_of(db, job), challenge, folder, job.arguments, progress)
    _update(db, job_id, crashes=Job.crashes + 1)
    try:
        _update(db, job_id, outcome=work(run), state="done")
    except NeedsConfirmation as question:
        outcome = {"message": str(question), "key": question.key}
        _update(db, job_id, state="asking", outcome=outcome, crashes=0, step="")
    except _Interrupted:
        _update(db, job_id, crashes=Job.crashes - 1)


def _actor_of(db: Db, job: Job) -> Actor:
    """Gives the job the powers that its organiser has now."""
    user = db.find(User, job.user_id)
    actor = replace(user.as_actor, confirmed=frozenset(job.confirmed.split()))
    if not user.is_active:
        return actor
    organised = frozenset(role.challenge_id for role in user.organiser_roles)
    return replace(actor, is_admin=user.is_admin, organised=organised)


def _update(db: Db, job_id: int, **values: object) -> bool:
    """Changes a job, and tells whether it still exists."""
    with db.writing():
        db.execute(update(Job).filter_by(id=job_id).values(values))
        return bool(db.scalar(select(Job.id).filter_by(id=job_id)))
