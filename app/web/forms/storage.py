"""Stores encrypted records for a day, each under a secret that only a browser knows."""

import hashlib
import hmac
from datetime import timedelta

from nacl.secret import SecretBox
from sqlalchemy import delete, select

from app.core.site import Db
from app.models.forms import FormRecord

_LIFETIME = timedelta(days=1)


def reserve(db: Db, secret: str) -> bool:
    """Adds an empty record, and returns False if there is one already."""
    with db.writing():
        if _find(db, secret):
            return False
        _add(db, secret)
    return True


def release(db: Db, secret: str) -> None:
    with db.writing():
        db.execute(delete(FormRecord).filter_by(digest=_digest(secret)))


def store(db: Db, secret: str, content: bytes) -> None:
    encrypted = bytes(_cipher(secret).encrypt(content))
    with db.writing():
        record = _find(db, secret) or _add(db, secret)
        record.content = encrypted


def load(db: Db, secret: str) -> bytes | None:
    """Returns the content, no bytes for a reserved record, or None if there is no record."""
    record = _find(db, secret)
    if not record:
        return None
    return _cipher(secret).decrypt(record.content) if record.content else b""


def _find(db: Db, secret: str) -> FormRecord | None:
    query = select(FormRecord).filter_by(digest=_digest(secret))
    unexpired = query.where(FormRecord.expires_at > db.now)
    return db.scalar(unexpired.execution_options(populate_existing=True))


def _add(db: Db, secret: str) -> FormRecord:
    db.execute(delete(FormRecord).where(FormRecord.expires_at <= db.now))
    return db.insert(FormRecord(digest=_digest(secret), expires_at=db.now + _LIFETIME))


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _cipher(secret: str) -> SecretBox:
    return SecretBox(hmac.digest(secret.encode(), b"form", "sha256"))
