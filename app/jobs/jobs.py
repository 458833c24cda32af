"""Starts, answers, stops and lists a challenge's jobs."""

import secrets
import shutil
from collections.abc import Sequence

from filelock import BaseFileLock
from sqlalchemy import delete, select

from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.site import Db
from app.core.tables import Json
from app.jobs.folders import Uploads, folder_of, keep_uploads, take_lock
from app.jobs.running import Runner, remove_folder_if_over
from app.models.challenges import Challenge
from app.models.jobs import JOB_LIFETIME, Job, Kind

# A request waits this long for its job's outcome, and then leads to the progress page.
WAIT_SECONDS = 4


def start_job(
    db: Db, actor: Actor, challenge: Challenge, kind: Kind, arguments: Json, uploads: Uploads
) -> Job:
    """Starts a job and waits a little. An early refusal is raised, for the form to show."""
    actor.require_organiser(challenge.id)
    key = secrets.token_hex(16)
    folder = folder_of(db.site, key)
    try:
        names = keep_uploads(folder, uploads)
        # Taken before the job exists, so that no other process starts on it.
        lock = take_lock(folder)
        job = Job(
            challenge_id=challenge.id,
            user_id=actor.user_id,
            key=key,
            kind=kind,
            arguments=arguments | {"uploads": names},
            confirmed=" ".join(actor.confirmed),
            created_at=db.now,
            seen_at=db.now,
        )
        with db.writing():
            db.execute(delete(Job).where(Job.created_at < db.now - JOB_LIFETIME))
            job_id = db.insert(job).id
        if error := _run_briefly(db, key, lock):
            raise error
    except Exception:
        shutil.rmtree(folder, ignore_errors=True)
        with db.writing():
            db.execute(delete(Job).filter_by(key=key))
        raise
    return get_job(db, actor, challenge, job_id)


def go_ahead(db: Db, actor: Actor, challenge: Challenge, job_id: int) -> Job:
    """Carries on with a job whose question the actor has agreed to."""
    with db.writing():
        job = get_job(db, actor, challenge, job_id)
        if job.state != "asking" or job.outcome["key"] not in actor.confirmed:
            return job
        job.confirmed = f"{job.confirmed} {job.outcome['key']}"
        job.state, job.user_id, job.seen_at = "working", actor.user_id, db.now
    # Without the folder, this is another replica than the one that the upload went to.
    if (folder := folder_of(db.site, job.key)).exists():
        _run_briefly(db, job.key, take_lock(folder))
    return get_job(db, actor, challenge, job_id)


def _run_briefly(db: Db, key: str, lock: BaseFileLock | None) -> Exception | None:
    """Starts a runner unless another has the lock, and gives its error if it fails at once."""
    if not lock:
        return None
    runner = Runner(db.site, key, lock)
    runner.join(WAIT_SECONDS)
    return None if runner.is_alive() else runner.error


def cancel_job(db: Db, actor: Actor, challenge: Challenge, job_id: int) -> None:
    """Forgets a job. From this commit on, its runner can change nothing."""
    with db.writing():
        job = get_job(db, actor, challenge, job_id)
        if job.state == "done" or (job.state == "working" and job.has_taken_effect):
            raise Conflict("It is too late to stop this: it has already taken effect.")
        key = job.key
        db.delete(job)
    # A runner that holds the lock removes the folder itself.
    if lock := take_lock(folder_of(db.site, key)):
        lock.release()
        remove_folder_if_over(db, key)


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
