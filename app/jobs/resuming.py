"""Takes up the jobs that nobody is working on, as after a restart or the loss of a replica."""

import secrets
from datetime import timedelta

from sqlalchemy import select, update

from app.core.site import Db, Site
from app.jobs.folders import folder_of, keep_uploads, take_lock
from app.jobs.running import Runner
from app.models.jobs import Job

_NOTE_EVERY = timedelta(minutes=1)
_LOST_AFTER = timedelta(minutes=5)
_UPLOAD_IS_LOST = "The server that held this upload is gone. Upload it again."


def resume_jobs(site: Site) -> list[Runner]:
    """Looks after every unfinished job, and returns the runners that it has started."""
    runners = []
    with site.session() as db:
        working = select(Job.key, Job.seen_at).filter_by(state="working").order_by(Job.id)
        for key, seen_at in db.execute(working).all():
            folder, unseen_for = folder_of(site, key), db.now - seen_at
            if not folder.exists():
                if unseen_for > _LOST_AFTER:
                    _take_over(db, key)
                continue
            if unseen_for > _NOTE_EVERY:
                with db.writing():
                    db.execute(update(Job).filter_by(key=key).values(seen_at=db.now))
            if lock := take_lock(folder):
                runners.append(Runner(site, key, lock))
    return runners


def _take_over(db: Db, key: str) -> None:
    """Gives a lost job a folder here or, if it needs its upload, ends it."""
    with db.writing():
        job = db.scalar(select(Job).filter_by(key=key, state="working"))
        if not job or db.now - job.seen_at <= _LOST_AFTER:
            return
        if job.arguments["uploads"]:
            job.state, job.outcome = "failed", {"message": _UPLOAD_IS_LOST}
        else:
            # Under a new key, its old runner can change nothing, should that come back.
            job.key, job.seen_at = secrets.token_hex(16), db.now
            keep_uploads(folder_of(db.site, job.key), {})
