"""Starts, answers, cancels and lists a challenge's jobs."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from filelock import Timeout
from sqlalchemy import delete, select

from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.site import Db
from app.core.tables import Json
from app.jobs.folders import Uploads, folder_of, keep_uploads, lock_of
from app.jobs.running import keeping_failure, remove_folder_if_over, run_in_request
from app.models.challenges import Challenge
from app.models.jobs import JOB_LIFETIME, Job, Kind


def start_job(
    db: Db, actor: Actor, challenge: Challenge, kind: Kind, arguments: Json, uploads: Uploads
) -> Job:
    """Returns the job when it is done, has a question, or has gone on to the background."""
    actor.require_organiser(challenge.id)
    key = secrets.token_hex(16)
    folder = folder_of(db.site, key)
    with _removed_if_refused(db, key):
        names = keep_uploads(folder, uploads)
        with lock_of(folder):
            job = Job(
                challenge_id=challenge.id,
                user_id=actor.user_id,
                key=key,
                kind=kind,
                arguments=arguments | {"uploads": names},
                confirmed=" ".join(actor.confirmed),
                created_at=db.now,
            )
            with db.writing():
                db.execute(delete(Job).where(Job.created_at < db.now - JOB_LIFETIME))
                job_id = db.insert(job).id
            run_in_request(db, job)
    remove_folder_if_over(db, job_id, key)
    return get_job(db, actor, challenge, job_id)


def go_ahead(db: Db, actor: Actor, challenge: Challenge, job_id: int) -> Job:
    """Carries on with a job whose question the actor has agreed to."""
    with db.writing():
        job = get_job(db, actor, challenge, job_id)
        if job.state != "asking" or job.outcome["key"] not in actor.confirmed:
            return job
        job.confirmed = f"{job.confirmed} {job.outcome['key']}"
        job.state, job.user_id = "working", actor.user_id
    key, folder = job.key, folder_of(db.site, job.key)
    # Without the folder, this is another replica than the one that the upload went to.
    if folder.exists():
        with keeping_failure(db, job_id), suppress(Timeout), lock_of(folder):
            db.refresh(job)
            if job.state == "working":
                run_in_request(db, job)
        remove_folder_if_over(db, job_id, key)
    return get_job(db, actor, challenge, job_id)


@contextmanager
def _removed_if_refused(db: Db, key: str) -> Iterator[None]:
    """Leaves nothing behind of a job whose failure its request reports."""
    try:
        yield
    except Exception:
        shutil.rmtree(folder_of(db.site, key), ignore_errors=True)
        db.rollback()
        with db.writing():
            db.execute(delete(Job).filter_by(key=key))
        raise


def cancel_job(db: Db, actor: Actor, challenge: Challenge, job_id: int) -> None:
    """Forgets a job. One that is being worked on stops at its next report of progress."""
    with db.writing():
        job = get_job(db, actor, challenge, job_id)
        if job.state == "done":
            raise Conflict("This has already finished.")
        key = job.key
        db.delete(job)
    # A runner that holds the lock removes the folder itself.
    with suppress(Timeout):
        lock = lock_of(folder_of(db.site, key))
        lock.acquire()
        lock.release()
        remove_folder_if_over(db, job_id, key)


def get_job(db: Db, actor: Actor, challenge: Challenge, job_id: int) -> Job:
    actor.require_organiser(challenge.id)
    jobs = _recent(db, challenge)
    if not (found := [job for job in jobs if job.id == job_id]):
        raise NotFound("This work was cancelled, or is more than a day old.")
    return found[0]


def unfinished_jobs(db: Db, actor: Actor, challenge: Challenge) -> list[Job]:
    """Lists the jobs that are working, asking or have failed, the oldest first."""
    actor.require_organiser(challenge.id)
    return [job for job in _recent(db, challenge) if job.state != "done"]


def _recent(db: Db, challenge: Challenge) -> Sequence[Job]:
    query = select(Job).where(
        Job.challenge_id == challenge.id, Job.created_at > db.now - JOB_LIFETIME
    )
    return db.scalars(query.order_by(Job.id).execution_options(populate_existing=True)).all()
