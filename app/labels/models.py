from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Json, Table


class Evaluation(Table):
    """One submission under one label version. It never changes and its id is never used again."""

    __tablename__ = "evaluations"
    __table_args__ = (
        UniqueConstraint("submission_id", "label_version"),
        {"sqlite_autoincrement": True},
    )

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"))
    label_version: Mapped[int]
    score: Mapped[float]
    result: Mapped[Json]
    # These two give labels away: they feed organisers' analysis and the paired test only.
    per_video: Mapped[Json] = mapped_column(deferred=True)
    profile: Mapped[bytes] = mapped_column(deferred=True)
