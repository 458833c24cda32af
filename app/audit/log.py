"""Audit rows, written in the same transaction as the change they describe."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.actor import Actor
from app.core.site import Db
from app.core.tables import Table


class AuditEvent(Table):
    """People are referred to by id, so that a deleted account leaves no name behind."""

    __tablename__ = "audit_events"

    at: Mapped[datetime]
    action: Mapped[str]
    detail: Mapped[str]
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    challenge_id: Mapped[int | None] = mapped_column(ForeignKey("challenges.id"))


def record(
    db: Db,
    actor: Actor,
    action: str,
    detail: str = "",
    *,
    user_id: int | None = None,
    challenge_id: int | None = None,
) -> None:
    db.add(
        AuditEvent(
            at=db.now,
            action=action,
            detail=detail,
            actor_id=actor.id,
            user_id=user_id,
            challenge_id=challenge_id,
        )
    )
