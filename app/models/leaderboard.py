"""The tables of leaderboards."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class QuotedScore(Table):
    """A published figure shown for comparison. This server did not compute it."""

    __tablename__ = "quoted_scores"

    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id", ondelete="CASCADE"))
    name: Mapped[str]
    score: Mapped[float]


class Affiliation(Table):
    """The institution that someone behind an entry had when its ranking was made final."""

    __tablename__ = "affiliations"
    __table_args__ = (UniqueConstraint("submission_id", "user_id"),)

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id", ondelete="CASCADE"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    institution: Mapped[str]
