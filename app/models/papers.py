"""The tables of entrants' papers."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class Paper(Table):
    __tablename__ = "papers"
    __table_args__ = (UniqueConstraint("user_id", "challenge_id"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    title: Mapped[str]
    file_id: Mapped[int] = mapped_column(ForeignKey("files.id"))
    received_at: Mapped[datetime]
