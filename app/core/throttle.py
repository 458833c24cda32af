"""Rate limits, counted in the database so that they hold across replicas."""

import hashlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from app.core.errors import Throttled
from app.core.site import Db
from app.core.tables import Table


class ThrottleCount(Table):
    __tablename__ = "tallies"

    key: Mapped[str] = mapped_column(unique=True)
    count: Mapped[int]
    expires_at: Mapped[datetime]


@dataclass(frozen=True)
class Throttle:
    name: str
    limit: int
    minutes: int

    def count(self, db: Db, who: object) -> None:
        """Counts one try, or raises Throttled."""
        # Looking first keeps a flood of refused tries away from the write lock.
        self.require_room(db, who)
        with db.writing(keeps_caches=True):
            tally = self.require_room(db, who) or ThrottleCount(
                key=self._key(who), expires_at=db.now
            )
            if tally.expires_at <= db.now:
                tally.count, tally.expires_at = 0, db.now + timedelta(minutes=self.minutes)
            tally.count += 1
            db.add(tally)

    def forgive(self, db: Db, who: object) -> None:
        """Takes back a try that turned out well."""
        with db.writing(keeps_caches=True):
            db.execute(
                update(ThrottleCount)
                .where(ThrottleCount.key == self._key(who))
                .values(count=ThrottleCount.count - 1)
            )

    def require_room(self, db: Db, who: object) -> ThrottleCount | None:
        tally = db.scalar(select(ThrottleCount).where(ThrottleCount.key == self._key(who)))
        if tally and tally.count >= self.limit and tally.expires_at > db.now:
            raise Throttled(int((tally.expires_at - db.now).total_seconds()) + 1)
        return tally

    def _key(self, who: object) -> str:
        return hashlib.sha256(f"{self.name} {who}".encode()).hexdigest()


def forget_expired(db: Db) -> None:
    with db.writing(keeps_caches=True):
        db.execute(delete(ThrottleCount).where(ThrottleCount.expires_at < db.now))
