"""The tables of teams and invitations."""

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class Team(Table):
    __tablename__ = "teams"
    __table_args__ = (UniqueConstraint("challenge_id", "name"),)

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    name: Mapped[str]


class Membership(Table):
    __tablename__ = "memberships"
    __table_args__ = (UniqueConstraint("user_id", "challenge_id"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"), index=True)


class Invitation(Table):
    """An invitation to an address, which tells nobody whether that has an account."""

    __tablename__ = "invitations"
    __table_args__ = (UniqueConstraint("email", "team_id"), {"sqlite_autoincrement": True})

    email: Mapped[str]
    team_id: Mapped[int] = mapped_column(ForeignKey("teams.id"))
    # Whether the team takes this person even if it could then not be ranked.
    accepts_unranked: Mapped[bool] = mapped_column(server_default=false())
