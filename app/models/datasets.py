"""The tables of training sets, test sets and extra files."""

from typing import Literal

from sqlalchemy import JSON, ForeignKey, Text, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Json, Table

OpenSplit = Literal["train", "val"]
SPLIT_TITLES = {"train": "training set", "val": "validation set"}


class TrainingSet(Table):
    """A split whose labels participants get: the training set or the validation set."""

    __tablename__ = "training_sets"
    __table_args__ = (UniqueConstraint("track_id", "split"),)

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"))
    split: Mapped[OpenSplit] = mapped_column(Text, server_default="train")
    archive_id: Mapped[int] = mapped_column(ForeignKey("files.id"))
    # Each video's id, with the SHA-256 of its files or null.
    videos: Mapped[Json] = mapped_column(deferred=True)
    # Each video's `Identity`. Null until the zip of an earlier version has been read.
    identities: Mapped[Json | None] = mapped_column(deferred=True)
    report: Mapped[Json] = mapped_column(deferred=True)


class ServedSet(Table):
    """A split that a participant has downloaded with its labels. It outlives its challenge."""

    __tablename__ = "served_sets"

    zip_sha256: Mapped[str] = mapped_column(unique=True)
    title: Mapped[str]
    classes: Mapped[list[str]] = mapped_column(JSON)
    identities: Mapped[Json] = mapped_column(deferred=True)


class SubjectTable(Table):
    """The subjects of a track's videos, and of those that it served earlier. For imports only."""

    __tablename__ = "subject_tables"

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), unique=True)
    content: Mapped[Json] = mapped_column(deferred=True)


class TestSet(Table):
    """The public side of a test set. Its labels are kept by `app.labels`."""

    __tablename__ = "test_sets"
    __table_args__ = (UniqueConstraint("track_id", "name"),)

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"))
    name: Mapped[str]
    archive_id: Mapped[int | None] = mapped_column(ForeignKey("files.id"))
    # False for a zip from before tags were removed from test videos. It is not served.
    is_stripped: Mapped[bool] = mapped_column(server_default=false())
    # The hashes are those of the organisers' files, tags and all.
    videos: Mapped[Json] = mapped_column(deferred=True, default=dict)
    # As in a training set, but with nothing of the labels.
    identities: Mapped[Json | None] = mapped_column(deferred=True)
    manifest: Mapped[Json] = mapped_column(deferred=True)
    manifest_digest: Mapped[str]
    # The version in force. A number, never a hash, which would let guesses be tested offline.
    label_version: Mapped[int]


class PrivatePart(Table):
    """The videos of a test set that rank, in the rounds that have parts. The others are public."""

    __tablename__ = "private_parts"
    # It never changes and its id is never used again, so it can be cached.
    __table_args__ = ({"sqlite_autoincrement": True},)

    test_set_id: Mapped[int] = mapped_column(
        ForeignKey("test_sets.id", ondelete="CASCADE"), unique=True
    )
    videos: Mapped[list[str]] = mapped_column(JSON, deferred=True)
    # Whether the subjects table gave it. Otherwise it was drawn.
    is_given: Mapped[bool]


class Extra(Table):
    """A further file or a link that approved participants get, such as a starter kit."""

    __tablename__ = "extras"
    __table_args__ = (UniqueConstraint("challenge_id", "title"), {"sqlite_autoincrement": True})

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    title: Mapped[str]
    file_id: Mapped[int | None] = mapped_column(ForeignKey("files.id"))
    url: Mapped[str] = mapped_column(default="")
    # The name of the test set that it is released with. Empty: with the training data.
    test_set: Mapped[str] = mapped_column(default="")


class NameTable(Table):
    """The clips' original names beside their ids, without labels. For organisers only."""

    __tablename__ = "name_tables"

    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id"), unique=True)
    content: Mapped[bytes] = mapped_column(deferred=True)
