"""The tables of outgoing mail."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class Mail(Table):
    """A message not sent yet. A sent one is deleted, since it may hold a secret link."""

    __tablename__ = "outbox"
    __table_args__ = ({"sqlite_autoincrement": True},)

    recipient: Mapped[str] = mapped_column(index=True)
    subject: Mapped[str]
    body: Mapped[str]
    # The secret link that it carries. When that is used or revoked, the message goes too.
    credential_id: Mapped[int | None] = mapped_column(
        ForeignKey("credentials.id", ondelete="CASCADE"), index=True
    )
    # The person whom it names. When their account is deleted, the message goes too.
    about_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    queued_at: Mapped[datetime]
    # Empty once the portal has given up.
    next_try_at: Mapped[datetime | None] = mapped_column(index=True)
    tries: Mapped[int] = mapped_column(default=0)
    error: Mapped[str] = mapped_column(default="")
