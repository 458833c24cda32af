from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class Mail(Table):
    """A message not sent yet. A sent one is deleted, since it may hold a secret link."""

    __tablename__ = "outbox"
    __table_args__ = ({"sqlite_autoincrement": True},)

    recipient: Mapped[str] = mapped_column(index=True)
    subject: Mapped[str]
    body: Mapped[str]
    queued_at: Mapped[datetime]
    next_try_at: Mapped[datetime] = mapped_column(index=True)
    tries: Mapped[int] = mapped_column(default=0)
    error: Mapped[str] = mapped_column(default="")
