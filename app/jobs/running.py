"""Runs a job in a thread of its own, until it ends, asks, is stopped or the server stops."""

import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from filelock import BaseFileLock
from sqlalchemy import func, select, update

import scorer
from app.consent.asking import require_consent
from app.core.actor import Actor
from app.core.errors import Conflict, NeedsConfirmation, PortalError
from app.core.site import Db, Site, log_failure
from app.core.tables import Json
from app.jobs.folders import folder_of
from app.jobs.work import WORK, Run
from app.models.accounts import User
from app.models.audit import AuditEvent
from app.models.challenges import Challenge
from app.models.jobs import Job

_REPORT_SECONDS = 1
_MOST_CRASHES = 3
_FAULT = "The server could not finish this, perhaps for lack of disk space. Its log says more."
_LAST_AUDIT_ROW = select(func.max(AuditEvent.id))


class _Interrupted(Conflict):
    """Leaves a job as it is, to be taken up again unless it was stopped."""


class _JobDb(Db):
    """The session that a job works through. It commits nothing once the job has been stopped."""

    def __init__(self, site: Site, key: str) -> None:
        super().__init__(site)
        self.key = key

    @contextmanager
    def writing(self) -> Iterator[None]:
        if self.is_writing:
            yield
            return
        with super().writing():
            if not self.scalar(select(Job.id).filter_by(key=self.key, state="working")):
                raise _Interrupted
            before = self.scalar(_LAST_AUDIT_ROW)
            yield
            # A use case writes its audit row together with its change.
            if self.scalar(_LAST_AUDIT_ROW) != before:
                self.update_job(has_taken_effect=True)

    def update_job(self, **values: object) -> None:
        with self.writing():
            self.execute(update(Job).filter_by(key=self.key).values(values))


class Runner(threading.Thread):
    """Starts at once, and releases the lock of the job's folder, which its maker has taken."""

    def __init__(self, site: Site, key: str, lock: BaseFileLock) -> None:
        super().__init__(daemon=True)
        self.site, self._key, self._lock = site, key, lock
        self.should_pause = False
        # Why the job failed, if it did.
        self.error: Exception | None = None
        self._reported_at = time.monotonic()
        self.start()

    def run(self) -> None:
        with _JobDb(self.site, self._key) as db:
            try:
                try:
                    self._work(db)
                finally:
                    self._lock.release()
                    remove_folder_if_over(db, self._key)
            except _Interrupted:
                pass
            except Exception as error:  # the job stays as it is, and is taken up again
                log_failure("job failed", error)
                self.error = self.error or error

    def _work(self, db: _JobDb) -> None:
        db.update_job(crashes=Job.crashes + 1)
        try:
            outcome = self._outcome(db)
        except NeedsConfirmation as question:
            outcome = {"message": str(question), "key": question.key}
            db.update_job(state="asking", outcome=outcome, crashes=0, step="")
        except _Interrupted:
            db.update_job(crashes=Job.crashes - 1)
        except Exception as error:
            self.error = error
            db.rollback()
            db.update_job(state="failed", outcome=_failure(error))
        else:
            db.update_job(state="done", outcome=outcome)

    def _outcome(self, db: _JobDb) -> Json:
        def progress(step: str, done: int, total: int) -> None:
            if self.should_pause:
                raise _Interrupted
            if time.monotonic() - self._reported_at > _REPORT_SECONDS:
                db.update_job(step=step, done=done, total=total)
                self._reported_at = time.monotonic()

        if not (job := db.scalar(select(Job).filter_by(key=self._key))):
            raise _Interrupted
        if job.crashes > _MOST_CRASHES:
            raise Conflict("The server stopped three times during this work, so it was given up.")
        challenge, folder = db.find(Challenge, job.challenge_id), folder_of(db.site, job.key)
        actor = _actor_of(db, job)
        require_consent(db, actor)
        return WORK[job.kind](Run(db, actor, challenge, folder, job.arguments, progress))


def pause_jobs(site: Site) -> list[Runner]:
    """Tells this process's jobs to pause at their next report, and returns their threads."""
    runners = [
        each for each in threading.enumerate() if isinstance(each, Runner) and each.site is site
    ]
    for runner in runners:
        runner.should_pause = True
    return runners


def remove_folder_if_over(db: Db, key: str) -> None:
    if db.scalar(select(Job.state).filter_by(key=key)) not in ("working", "asking"):
        shutil.rmtree(folder_of(db.site, key), ignore_errors=True)


def _failure(error: Exception) -> Json:
    """Words an error for the job's page."""
    if isinstance(error, scorer.Refused):
        problems = [problem.message for problem in error.problems]
        return {
            "message": "These files were not accepted. Nothing was stored.",
            "problems": problems,
        }
    if isinstance(error, PortalError):
        return {"message": str(error)}
    log_failure("job failed", error)
    return {"message": _FAULT}


def _actor_of(db: Db, job: Job) -> Actor:
    """Gives the job the powers that its organiser has now."""
    user = db.find(User, job.user_id)
    actor = replace(user.as_actor, confirmed=frozenset(job.confirmed.split()))
    if not user.is_active:
        return actor
    organised = frozenset(role.challenge_id for role in user.organiser_roles)
    return replace(actor, is_admin=user.is_admin, organised=organised)
