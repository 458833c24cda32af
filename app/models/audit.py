"""The tables of the audit log."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class AuditEvent(Table):
    """One act on record. It names people by id, so a deleted account leaves no name behind."""

    __tablename__ = "audit_events"

    at: Mapped[datetime]
    action: Mapped[str]
    detail: Mapped[str]
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    challenge_id: Mapped[int | None] = mapped_column(ForeignKey("challenges.id"))
