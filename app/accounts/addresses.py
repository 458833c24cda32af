"""Ties each address to its account for good, so that a new account gains no attempts."""

from sqlalchemy import delete, select, update

from app.accounts import credentials
from app.core.site import Db
from app.core.tables import Table
from app.models.accounts import FormerAddress, User, digest_of


def former_owner(db: Db, email: str) -> User | None:
    """Finds the account that had this address before it was changed or deleted."""
    query = select(User).join(FormerAddress).where(FormerAddress.digest == digest_of(email))
    return db.scalar(query)


def retire(db: Db, user: User) -> None:
    """Takes the account's address out of use, and keeps only its hash."""
    if not db.scalar(select(FormerAddress.id).filter_by(digest=user.email_digest)):
        db.add(FormerAddress(user_id=user.id, digest=user.email_digest))
    user.email = user.email_digest = f"deleted account {user.id}"


def assign(db: Db, user: User, email: str) -> None:
    db.execute(delete(FormerAddress).filter_by(digest=digest_of(email)))
    user.email, user.email_digest = email, digest_of(email)


def absorb(db: Db, user: User, unconfirmed: User) -> None:
    """Deletes a registration that was never confirmed. What refers to it then refers to `user`."""
    credentials.revoke_access(db, unconfirmed.id)
    for table in Table.metadata.sorted_tables:
        for column in table.c:
            if any(key.target_fullname == "users.id" for key in column.foreign_keys):
                db.execute(update(table).where(column == unconfirmed.id).values({column: user.id}))
    db.delete(unconfirmed)
    db.flush()
