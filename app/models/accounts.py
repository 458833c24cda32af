"""The tables of accounts and their credentials."""

import hashlib
from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Text, UniqueConstraint, select
from sqlalchemy.orm import Mapped, mapped_column, relationship

from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.site import Db
from app.core.tables import Table

Purpose = Literal["session", "pending_login", "api", "verify", "reset", "address", "recovery"]


class User(Table):
    __tablename__ = "users"

    email: Mapped[str]
    email_digest: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    institution: Mapped[str] = mapped_column(default="")
    country: Mapped[str] = mapped_column(default="")
    password_hash: Mapped[str]
    is_admin: Mapped[bool] = mapped_column(default=False)
    totp_secret: Mapped[str | None]
    totp_last_step: Mapped[int] = mapped_column(default=0)
    created_at: Mapped[datetime]
    verified_at: Mapped[datetime | None]
    disabled_at: Mapped[datetime | None]
    deleted_at: Mapped[datetime | None]
    organiser_roles: Mapped[list["Organiser"]] = relationship(viewonly=True)

    @property
    def has_role(self) -> bool:
        """Tells whether this is an administrator or the organiser of some challenge."""
        return self.is_admin or bool(self.organiser_roles)

    @property
    def is_active(self) -> bool:
        return not (self.disabled_at or self.deleted_at)

    @property
    def as_actor(self) -> Actor:
        """Returns the user without the powers of a role: only a session or token brings those."""
        return Actor(self.id, self.name, self.email)


class FormerAddress(Table):
    """The hash of a changed or deleted address, by which it finds the attempts already spent."""

    __tablename__ = "former_addresses"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    digest: Mapped[str] = mapped_column(unique=True)


class Organiser(Table):
    """A user's role as one of a challenge's organisers."""

    __tablename__ = "organisers"
    __table_args__ = (UniqueConstraint("user_id", "challenge_id"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id", ondelete="CASCADE"))


class Credential(Table):
    """The hash of a random secret that stands for a user: a session, token, link or code."""

    __tablename__ = "credentials"
    __table_args__ = ({"sqlite_autoincrement": True},)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    purpose: Mapped[Purpose] = mapped_column(Text)
    digest: Mapped[str] = mapped_column(unique=True)
    label: Mapped[str]
    created_at: Mapped[datetime]
    last_used_at: Mapped[datetime | None]
    expires_at: Mapped[datetime | None]


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def user_by_email(db: Db, email: str) -> User | None:
    return db.scalar(select(User).where(User.email_digest == digest_of(email.strip().lower())))


def existing_user(db: Db, email: str) -> User:
    if not (user := user_by_email(db, email)):
        raise NotFound(f"No account has the address {email}.")
    return user
