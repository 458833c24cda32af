"""Waits until every server process has answered the uploads that reached it in time.

Only a process itself knows what it has received, so each is asked through its row in the database.
That way an upload needs no extra write.
"""

import time
from datetime import datetime

from sqlalchemy import delete, func, select, update

from app.core.errors import Conflict
from app.core.site import Db
from app.models.challenges import Phase, Round
from app.models.submissions import Grant
from app.models.workers import Worker

# A process looks for the question every second. One that is silent for this long was killed.
SILENCE_SECONDS = 30
# Less than the minute after which proxies usually give a request up.
PATIENCE_SECONDS = 45
_PAUSE_SECONDS = 0.1


def wait_for_uploads(db: Db, phase: Phase, before: datetime | None = None) -> None:
    """Returns once no upload that could still enter the closed phase awaits its answer.

    With `before`, it waits only for those that arrived before that instant.
    """
    if db.is_writing:
        raise RuntimeError("Uploads cannot finish while their waiter holds the write lock.")
    is_behind = Worker.caught_up_to < (before or _last_chance(db, phase))
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    asked_at: dict[str, float] = {}
    while behind := db.execute(select(Worker.key, Worker.is_asked).where(is_behind)).all():
        now = time.monotonic()
        if now > give_up_at:
            raise Conflict(
                "Uploads that arrived in time are still being scored, so nothing was done. "
                "Try again in a minute."
            )
        for key, is_asked in behind:
            if not is_asked:
                with db.writing():
                    db.execute(update(Worker).filter_by(key=key).values(is_asked=True))
                asked_at[key] = time.monotonic()
            elif now - asked_at.setdefault(key, now) > SILENCE_SECONDS:
                with db.writing():
                    db.execute(delete(Worker).filter_by(key=key, is_asked=True))
        time.sleep(_PAUSE_SECONDS)


def _last_chance(db: Db, phase: Phase) -> datetime:
    """Gives the deadline or the end of the last extension, but no instant in the future."""
    extended = select(func.max(Grant.ends_at)).join(Round).where(Round.phase_id == phase.id)
    return min(db.now, max(filter(None, (phase.closes_at, db.scalar(extended)))))


def is_answer_due(db: Db, key: str) -> bool:
    """Tells whether this process is being asked, or is not known yet."""
    is_asked = db.scalar(select(Worker.is_asked).filter_by(key=key))
    return is_asked is None or is_asked


def answer(db: Db, key: str, caught_up_to: datetime) -> None:
    with db.writing():
        db.execute(delete(Worker).filter_by(key=key))
        db.add(Worker(key=key, caught_up_to=caught_up_to))


def sign_off(db: Db, key: str) -> None:
    with db.writing():
        db.execute(delete(Worker).filter_by(key=key))
