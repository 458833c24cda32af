"""The tables of evaluations, and of who has seen their details."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Json, Table
from app.models.challenges import Part

# "teammate": another member asked for it. "upgrade": an earlier release showed it unasked.
# "public_part": it was the analysis of the public part alone.
Cause = Literal["given_up", "teammate", "full_feedback", "public_part", "organiser", "upgrade"]


class Evaluation(Table):
    """One submission on one part under one label version.

    It never changes and its id is never used again.
    """

    __tablename__ = "evaluations"
    __table_args__ = (
        UniqueConstraint("submission_id", "label_version", "part"),
        {"sqlite_autoincrement": True},
    )

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"))
    label_version: Mapped[int]
    part: Mapped[Part] = mapped_column(Text, server_default="whole")
    # Null if no class has a score under these labels. Such an entry never ranks.
    score: Mapped[float | None]
    result: Mapped[Json]
    # These two give labels away: they feed organisers' analysis and the paired test only.
    per_video: Mapped[Json] = mapped_column(deferred=True)
    profile: Mapped[bytes] = mapped_column(deferred=True)


class Disclosure(Table):
    """Someone has been shown the full analysis on a test set. It outlives their account."""

    __tablename__ = "disclosures"
    __table_args__ = (Index(None, "user_id", "test_set_id"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    test_set_id: Mapped[int | None] = mapped_column(ForeignKey("test_sets.id", ondelete="CASCADE"))
    # A former organiser's record names the challenge instead, since its labels can be loaded anew.
    challenge_id: Mapped[int | None] = mapped_column(
        ForeignKey("challenges.id", ondelete="CASCADE")
    )
    cause: Mapped[Cause] = mapped_column(Text)
    # With full feedback, the one round whose analysis was shown. Otherwise it is all of them.
    round_id: Mapped[int | None] = mapped_column(ForeignKey("rounds.id", ondelete="SET NULL"))
    shown_at: Mapped[datetime]
