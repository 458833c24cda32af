"""The tables of entrants' papers."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class Paper(Table):
    __tablename__ = "papers"

    # Who uploaded it. Unless it is a team's, it is theirs.
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"), unique=True)
    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    title: Mapped[str]
    file_id: Mapped[int] = mapped_column(ForeignKey("files.id"))
    received_at: Mapped[datetime]
