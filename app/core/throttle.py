"""Rate limits, counted in the database so that they hold across replicas."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import bindparam, delete, select, update
from sqlalchemy.orm import Mapped, mapped_column

from app.core.errors import Throttled
from app.core.site import Db
from app.core.tables import Table


class ThrottleCount(Table):
    __tablename__ = "tallies"

    key: Mapped[str] = mapped_column(unique=True)
    count: Mapped[int]
    expires_at: Mapped[datetime]


_BY_KEY = select(ThrottleCount).where(ThrottleCount.key == bindparam("key"))


@dataclass(frozen=True)
class Throttle:
    name: str
    limit: int
    minutes: int

    def count(self, db: Db, who: object) -> None:
        """Counts one try, or raises Throttled."""
        count_all(db, [(self, who)])

    def add(self, db: Db, who: object) -> None:
        """Counts one try inside the caller's transaction, or raises Throttled."""
        tally = self.require_room(db, who) or ThrottleCount(key=self._key(who), expires_at=db.now)
        if tally.expires_at <= db.now:
            tally.count, tally.expires_at = 0, db.now + timedelta(minutes=self.minutes)
        tally.count += 1
        db.add(tally)

    def forgive(self, db: Db, who: object) -> None:
        """Takes back a try that turned out well."""
        with db.writing():
            db.execute(
                update(ThrottleCount)
                .where(ThrottleCount.key == self._key(who), ThrottleCount.count > 0)
                .values(count=ThrottleCount.count - 1)
            )

    def require_room(self, db: Db, who: object) -> ThrottleCount | None:
        """Raises Throttled if the limit is reached, and otherwise returns the count so far."""
        tally = db.scalar(_BY_KEY, {"key": self._key(who)})
        if tally and tally.count >= self.limit and tally.expires_at > db.now:
            raise Throttled(int((tally.expires_at - db.now).total_seconds()) + 1)
        return tally

    def _key(self, who: object) -> str:
        return hashlib.sha256(f"{self.name} {who}".encode()).hexdigest()


def count_all(db: Db, limits: Sequence[tuple[Throttle, object]]) -> None:
    """Counts one try against every limit, or against none if one of them is reached."""
    # Looking first keeps a flood of refused tries away from the write lock.
    for throttle, who in limits:
        throttle.require_room(db, who)
    with db.writing():
        for throttle, who in limits:
            throttle.add(db, who)


def forget_expired(db: Db) -> None:
    with db.writing():
        db.execute(delete(ThrottleCount).where(ThrottleCount.expires_at < db.now))
