"""Issues, looks up and revokes secrets. Only their hashes are stored."""

import secrets
from datetime import timedelta

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import joinedload

from app.audit.log import record
from app.core.site import Db
from app.models.accounts import Credential, Purpose, User, digest_of

_LIFETIMES: dict[Purpose, timedelta] = {
    "session": timedelta(days=14),
    "pending_login": timedelta(minutes=10),
    "verify": timedelta(days=3),
    "address": timedelta(days=3),
    "reset": timedelta(hours=1),
}
_ORGANISER_SESSION = timedelta(hours=12)
_BY_DIGEST = (
    select(Credential, User)
    .join(User, User.id == Credential.user_id)
    .options(joinedload(User.organiser_roles))
    .where(Credential.digest == bindparam("digest"), Credential.purpose == bindparam("purpose"))
)


def issue(
    db: Db,
    user: User,
    purpose: Purpose,
    label: str = "",
    *,
    lifetime: timedelta | None = None,
    secret: str = "",
) -> str:
    secret = secret or f"fera_{secrets.token_hex(24)}"
    lifetime = lifetime or _LIFETIMES.get(purpose)
    db.add(
        Credential(
            user_id=user.id,
            purpose=purpose,
            digest=digest_of(secret),
            label=label,
            created_at=db.now,
            expires_at=db.now + lifetime if lifetime else None,
        )
    )
    return secret


def start_session(db: Db, user: User) -> str:
    record(db, user.as_actor, "account.login", user_id=user.id)
    return issue(db, user, "session", lifetime=_ORGANISER_SESSION if user.has_role else None)


def look_up(db: Db, purpose: Purpose, secret: str) -> tuple[Credential, User] | None:
    row = db.execute(_BY_DIGEST, {"digest": digest_of(secret), "purpose": purpose}).unique().first()
    if not row:
        return None
    credential, user = row
    has_expired = credential.expires_at and credential.expires_at <= db.now
    return (credential, user) if user.is_active and not has_expired else None


def revoke(db: Db, user_id: int, *purposes: Purpose) -> None:
    db.execute(
        delete(Credential).where(Credential.user_id == user_id, Credential.purpose.in_(purposes))
    )


def revoke_access(db: Db, user_id: int) -> None:
    revoke(db, user_id, "session", "pending_login", "api", "verify", "reset", "address")


def forget_expired(db: Db) -> None:
    with db.writing():
        db.execute(delete(Credential).where(Credential.expires_at < db.now))
