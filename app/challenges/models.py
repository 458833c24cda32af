from datetime import datetime
from typing import Literal

from sqlalchemy import JSON, ForeignKey, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

import scorer
from app.core.tables import Json, Table

TrackKind = Literal["au", "emotion"]
Ranking = Literal["best", "last"]
Feedback = Literal["rationed", "full", "score", "none"]
Visibility = Literal["default", "hidden", "public"]

TRACK_TITLES = {"au": "Action units", "emotion": "Emotions"}
METRIC_TITLES = {"au": "F1", "emotion": "classification rate"}
MAIN_TEST_SET = "main"


class Challenge(Table):
    __tablename__ = "challenges"

    slug: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    summary: Mapped[str]
    description: Mapped[str]
    is_published: Mapped[bool]
    # challenge.toml as last imported, to tell what has changed in it since.
    imported: Mapped[Json | None] = mapped_column(deferred=True)


class Track(Table):
    __tablename__ = "tracks"
    __table_args__ = (UniqueConstraint("challenge_id", "kind"),)

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    kind: Mapped[TrackKind] = mapped_column(Text)
    rules: Mapped[Json]

    @property
    def protocol(self) -> scorer.Protocol:
        return scorer.protocol_from_dict(self.rules)

    @property
    def title(self) -> str:
        return TRACK_TITLES[self.kind]

    @property
    def metric(self) -> str:
        return METRIC_TITLES[self.kind]


class Phase(Table):
    """Open from `opens_at` up to, but not including, `closes_at`. Instants are whole seconds."""

    __tablename__ = "phases"
    # Drafts and caches name a phase by its id, so a deleted one's is never used again.
    __table_args__ = (UniqueConstraint("challenge_id", "slug"), {"sqlite_autoincrement": True})

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    slug: Mapped[str]
    name: Mapped[str]
    time_zone: Mapped[str]
    opens_at: Mapped[datetime]
    test_release_at: Mapped[datetime]
    closes_at: Mapped[datetime | None]
    attempts: Mapped[int]
    ranking: Mapped[Ranking] = mapped_column(Text)
    feedback: Mapped[Feedback] = mapped_column(Text)
    leaderboard: Mapped[Visibility] = mapped_column(Text)
    test_set: Mapped[str]
    # The tracks that have a submission, which from then on tie the phase to its test set.
    entered_tracks: Mapped[list[str]] = mapped_column(JSON, default=list)
    finalised_at: Mapped[datetime | None]
    # For each track, the number of the label version that the final ranking rests on.
    final_labels: Mapped[Json] = mapped_column(default=dict)

    def has_closed(self, now: datetime) -> bool:
        return bool(self.finalised_at or (self.closes_at and now >= self.closes_at))

    def state(self, now: datetime) -> Literal["upcoming", "training", "open", "closed", "final"]:
        if self.has_closed(now):
            return "final" if self.finalised_at else "closed"
        if now < self.opens_at:
            return "upcoming"
        return "training" if now < self.test_release_at else "open"

    @property
    def has_public_leaderboard(self) -> bool:
        if self.leaderboard == "default":
            return self.closes_at is None
        return self.leaderboard == "public"


class Post(Table):
    """Markdown that organisers publish: a standing page, or a dated announcement."""

    __tablename__ = "posts"

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"), index=True)
    kind: Mapped[Literal["page", "announcement"]] = mapped_column(Text)
    title: Mapped[str]
    body: Mapped[str]
    posted_at: Mapped[datetime]
