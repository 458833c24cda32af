"""The tables of licence texts and the agreements to them."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Table

# "replaced": a newer copy took its place before review. "outdated": must be signed again.
# "erased": its account was deleted.
State = Literal["pending", "approved", "rejected", "revoked", "replaced", "outdated", "erased"]


class EulaVersion(Table):
    __tablename__ = "eula_versions"
    __table_args__ = (UniqueConstraint("challenge_id", "number"),)

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    number: Mapped[int]
    text: Mapped[str]
    requires_signing_again: Mapped[bool]
    published_at: Mapped[datetime]


class Agreement(Table):
    """One signed copy and what became of it. A user's latest one decides their access."""

    __tablename__ = "agreements"
    __table_args__ = (Index(None, "user_id", "challenge_id"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    version: Mapped[int]
    # The signer's profile when the copy arrived, which is what a reviewer judges.
    name: Mapped[str] = mapped_column(server_default="")
    institution: Mapped[str] = mapped_column(server_default="")
    country: Mapped[str] = mapped_column(server_default="")
    # Both are empty for a copy received on paper; the hash outlives a deleted account's file.
    file_id: Mapped[int | None] = mapped_column(ForeignKey("files.id"))
    sha256: Mapped[str | None]
    received_at: Mapped[datetime]
    state: Mapped[State] = mapped_column(Text)
    reason: Mapped[str] = mapped_column(default="")
    reviewer_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    reviewed_at: Mapped[datetime | None]
    revoker_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    revoked_at: Mapped[datetime | None]


class PaperCopy(Table):
    """A copy received on paper that waits for the owner of its address to claim it."""

    __tablename__ = "paper_copies"
    __table_args__ = (UniqueConstraint("email_digest", "challenge_id"),)

    # As the organiser typed it, or empty if that was before addresses were kept.
    email: Mapped[str] = mapped_column(server_default="")
    # It follows the account to a new address, which the organisers are not told.
    email_digest: Mapped[str]
    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id", ondelete="CASCADE"))
    version: Mapped[int]
    received_at: Mapped[datetime]
