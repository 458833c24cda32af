from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class QuotedScore(Table):
    """A published figure shown for comparison. This server did not compute it."""

    __tablename__ = "quoted_scores"

    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id", ondelete="CASCADE"))
    name: Mapped[str]
    score: Mapped[float]
