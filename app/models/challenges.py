"""The tables of challenges, with their tracks, phases, rounds and posts."""

import json
from datetime import datetime
from functools import lru_cache
from typing import Literal

from sqlalchemy import ForeignKey, Text, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

import scorer
from app.core.errors import Forbidden
from app.core.formats import readable_time
from app.core.tables import Json, Table
from app.models.datasets import TestSet
from scorer.data import split_names

Ranking = Literal["best", "last"]
Feedback = Literal["rationed", "full", "score", "none"]
Visibility = Literal["default", "hidden", "public"]
PartSetting = Literal["default", "on", "off"]
# The videos that a score rests on.
Part = Literal["whole", "public", "private"]

MAIN_TEST_SET = split_names.MAIN_TEST_SET
# How many of an entrant's entries are scored on a private part. FERA 2011 allows as many attempts.
CHOICES = 2
# The challenge of a data set that names none.
DEFAULT_SLUG, DEFAULT_NAME = "fera2011", "FERA 2011"


class Challenge(Table):
    __tablename__ = "challenges"

    slug: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    summary: Mapped[str]
    description: Mapped[str]
    is_published: Mapped[bool]
    contact: Mapped[str] = mapped_column(server_default="")
    bibtex: Mapped[str] = mapped_column(server_default="")
    # challenge.toml as last imported, to tell what has changed in it since.
    imported: Mapped[Json | None] = mapped_column(deferred=True)
    # What the last import ignored: {"names": the first of them, "count": how many}.
    ignored: Mapped[Json | None] = mapped_column(deferred=True)


class Track(Table):
    __tablename__ = "tracks"
    __table_args__ = (UniqueConstraint("challenge_id", "slug"),)

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    slug: Mapped[str]
    name: Mapped[str]
    stored_rules: Mapped[Json] = mapped_column("rules")
    # Tracks are listed by this, and then by their short names.
    position: Mapped[int] = mapped_column(server_default="0")

    @property
    def rules(self) -> scorer.Rules:
        return _parsed_rules(json.dumps(self.stored_rules))

    @property
    def metric(self) -> str:
        return self.rules.ranked_by.title


@lru_cache(maxsize=256)
def _parsed_rules(text: str) -> scorer.Rules:
    return scorer.rules_from_dict(json.loads(text))


class Phase(Table):
    """A period with its own attempts and leaderboards.

    It is open from `opens_at` up to, but not including, `closes_at`. Times are whole seconds.
    """

    __tablename__ = "phases"
    # Caches name a phase by its id, so a deleted one's is never used again.
    __table_args__ = (UniqueConstraint("challenge_id", "slug"), {"sqlite_autoincrement": True})

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    slug: Mapped[str]
    name: Mapped[str]
    time_zone: Mapped[str]
    opens_at: Mapped[datetime]
    test_release_at: Mapped[datetime]
    closes_at: Mapped[datetime | None]
    attempts: Mapped[int]
    attempts_per_day: Mapped[int | None]
    team_size: Mapped[int | None]
    ranking: Mapped[Ranking] = mapped_column(Text)
    feedback: Mapped[Feedback] = mapped_column(Text)
    leaderboard: Mapped[Visibility] = mapped_column(Text)
    # Its leaderboard was made public only once it had closed.
    is_published_afterwards: Mapped[bool] = mapped_column(server_default=false())
    test_set: Mapped[str]
    # What an entry must come with. Lacking it refuses nothing: the organisers decide.
    needs_description: Mapped[bool] = mapped_column(server_default=false())
    needs_code: Mapped[bool] = mapped_column(server_default=false())
    needs_paper: Mapped[bool] = mapped_column(server_default=false())
    private_part: Mapped[PartSetting] = mapped_column(Text, server_default="off")
    finalised_at: Mapped[datetime | None]
    challenge: Mapped[Challenge] = relationship(lazy="joined", innerjoin=True, viewonly=True)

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


class Round(Table):
    """One track in one phase: what is entered, counted and ranked."""

    __tablename__ = "rounds"
    # Caches name a round by its id, so a deleted one's is never used again.
    __table_args__ = (UniqueConstraint("phase_id", "track_id"), {"sqlite_autoincrement": True})

    phase_id: Mapped[int] = mapped_column(ForeignKey("phases.id", ondelete="CASCADE"))
    track_id: Mapped[int] = mapped_column(ForeignKey("tracks.id", ondelete="CASCADE"))
    # The track's test set of the name that the phase gives, once that is loaded.
    test_set_id: Mapped[int | None] = mapped_column(ForeignKey("test_sets.id", ondelete="SET NULL"))
    # The number of the label version that a final ranking rests on.
    final_label_version: Mapped[int | None]
    # Null if the whole test set ranks. It is fixed from the first attempt on.
    private_part_id: Mapped[int | None] = mapped_column(
        ForeignKey("private_parts.id", ondelete="SET NULL")
    )
    phase: Mapped[Phase] = relationship(lazy="joined", innerjoin=True, viewonly=True)
    track: Mapped[Track] = relationship(lazy="joined", innerjoin=True, viewonly=True)
    loaded_set: Mapped[TestSet | None] = relationship(lazy="joined", viewonly=True)

    @property
    def challenge(self) -> Challenge:
        return self.phase.challenge

    @property
    def test_set(self) -> TestSet:
        if not self.loaded_set:
            raise Forbidden("The organisers have not loaded this track's test set yet.")
        return self.loaded_set

    @property
    def label_version(self) -> int:
        """Gives the number of the label version that this round's scores are shown under."""
        current = self.loaded_set.label_version if self.loaded_set else 0
        return self.final_label_version or current

    @property
    def parts(self) -> tuple[Part, ...]:
        """What each submission is scored on: first what gives feedback, and last what ranks."""
        return ("public", "private") if self.private_part_id else ("whole",)

    def visible_parts(self, now: datetime) -> tuple[Part, ...]:
        """Lists the parts whose leaderboards others than organisers may see."""
        is_running = self.phase.closes_at and not self.phase.has_closed(now)
        return self.parts[:1] if is_running else self.parts

    @property
    def label(self) -> str:
        return f"{self.phase.slug}, {self.track.slug}"

    def require_released(self, now: datetime) -> None:
        if now < self.phase.test_release_at:
            when = readable_time(self.phase.test_release_at, self.phase.time_zone)
            raise Forbidden(f"The test set of “{self.phase.name}” is released on {when}.")


class Post(Table):
    """Markdown that organisers publish: a standing page, or a dated announcement."""

    __tablename__ = "posts"

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"), index=True)
    kind: Mapped[Literal["page", "announcement"]] = mapped_column(Text)
    title: Mapped[str]
    body: Mapped[str]
    posted_at: Mapped[datetime]
