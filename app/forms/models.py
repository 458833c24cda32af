from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class FormRecord(Table):
    """It may hold a new token or someone's text, so only the sender's browser has its key."""

    __tablename__ = "form_records"

    # The SHA-256 of the secret that the content is encrypted with.
    digest: Mapped[str] = mapped_column(unique=True)
    # Null while the form is being worked on.
    content: Mapped[bytes | None]
    expires_at: Mapped[datetime] = mapped_column(index=True)
