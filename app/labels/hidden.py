"""The hidden labels. No other feature may import this module."""

from datetime import datetime

from sqlalchemy import ForeignKey, Text, UniqueConstraint, bindparam, false, select
from sqlalchemy.orm import Mapped, mapped_column

import scorer
from app.core.cache import Cache
from app.core.errors import NotFound
from app.core.site import LARGEST_ID, Db
from app.core.tables import Json, Table

# Scoring adds two arrays, of at most the labels' own size.
_TRUTHS = Cache[scorer.Truth](size_of=lambda truth: 3 * truth.raw.nbytes)


class LabelVersion(Table):
    """Its labels never change and its id is never used again, so they can be cached."""

    __tablename__ = "label_versions"
    __table_args__ = (UniqueConstraint("test_set_id", "number"), {"sqlite_autoincrement": True})

    test_set_id: Mapped[int] = mapped_column(ForeignKey("test_sets.id", ondelete="CASCADE"))
    number: Mapped[int]
    note: Mapped[str]
    uploaded_at: Mapped[datetime]
    # Uploaded, and neither put in force nor set aside since.
    is_waiting: Mapped[bool] = mapped_column(server_default=false())
    # What intervals and ties resample. Null leaves it to the number of people.
    resample: Mapped[scorer.Resample | None] = mapped_column(Text)
    report: Mapped[Json]
    subjects: Mapped[Json] = mapped_column(deferred=True)
    truth: Mapped[bytes] = mapped_column(deferred=True)


_BY_NUMBER = select(LabelVersion).filter_by(
    test_set_id=bindparam("test_set"), number=bindparam("number")
)


def label_version(db: Db, test_set_id: int, number: int) -> LabelVersion | None:
    return db.scalar(_BY_NUMBER, {"test_set": test_set_id, "number": number})


def require_version(db: Db, test_set_id: int, number: int) -> LabelVersion:
    version = label_version(db, test_set_id, number) if 0 < number <= LARGEST_ID else None
    if not version:
        raise NotFound("There is no such label version.")
    return version


def truth_under(db: Db, test_set_id: int, number: int) -> scorer.Truth:
    return truth_of(db, require_version(db, test_set_id, number))


def truth_of(db: Db, version: LabelVersion) -> scorer.Truth:
    def load() -> scorer.Truth:
        subjects = scorer.Subjects(**version.subjects) if version.subjects else None
        return scorer.Truth.from_bytes(version.truth, subjects)

    # A version that is not committed yet may be rolled back, and its id given to other labels.
    return load() if db.is_writing else _TRUTHS.get(db.site, version.id, load)
