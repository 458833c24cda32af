"""The tables of forms that were sent."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table


class FormRecord(Table):
    """A form's outcome or typed text, encrypted with a key that only its sender's browser has."""

    __tablename__ = "form_records"

    # The SHA-256 of the secret that the content is encrypted with.
    digest: Mapped[str] = mapped_column(unique=True)
    # Null while the form is being worked on.
    content: Mapped[bytes | None]
    expires_at: Mapped[datetime] = mapped_column(index=True)
