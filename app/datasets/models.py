from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Json, Table


class TrainingSet(Table):
    __tablename__ = "training_sets"

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), unique=True)
    archive_id: Mapped[int] = mapped_column(ForeignKey("files.id"))
    # Each video's id, with the SHA-256 of its file or null: no test set may share either.
    videos: Mapped[Json] = mapped_column(deferred=True)
    report: Mapped[Json] = mapped_column(deferred=True)


class TestSet(Table):
    """The public side of a test set. Its labels are `evaluation`'s alone."""

    __tablename__ = "test_sets"
    __table_args__ = (UniqueConstraint("track_id", "name"),)

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"))
    name: Mapped[str]
    archive_id: Mapped[int | None] = mapped_column(ForeignKey("files.id"))
    videos: Mapped[Json] = mapped_column(deferred=True, default=dict)
    manifest: Mapped[Json] = mapped_column(deferred=True)
    manifest_digest: Mapped[str]
    # The version in force. A number, never a hash, which would let guesses be tested offline.
    label_version: Mapped[int]
