"""A user's own API tokens and sessions."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, or_, select

from app.accounts import credentials
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Forbidden, NotFound
from app.core.site import Db
from app.models.accounts import Credential, Purpose, User, digest_of

_MOST_TOKENS = 50


def create_token(db: Db, actor: Actor, user_id: int, label: str) -> str:
    is_shell = actor.id is None and actor.is_admin
    if not is_shell and (user_id != actor.user_id or actor.needs_authenticator):
        raise Forbidden("Set up two-step login before making a token.")
    with db.writing():
        user = db.find(User, user_id)
        if not (user.is_active and user.verified_at):
            raise Conflict("This account is disabled, or its address is not confirmed.")
        held = select(func.count()).where(
            Credential.user_id == user_id, Credential.purpose == "api"
        )
        if (db.scalar(held) or 0) >= _MOST_TOKENS:
            raise Conflict(f"An account holds at most {_MOST_TOKENS} tokens. Revoke one first.")
        record(db, actor, "token.created", user_id=user_id)
        return credentials.issue(db, user, "api", label)


def list_own(db: Db, actor: Actor, purpose: Purpose, in_use: str = "") -> Sequence[Any]:
    """Lists the actor's tokens or sessions. `in_use` is the secret of the one to mark."""
    is_current = (Credential.digest == digest_of(in_use)).label("is_current")
    columns = Credential.id, Credential.label, Credential.created_at, Credential.last_used_at
    return db.execute(
        select(*columns, is_current)
        .where(Credential.user_id == actor.user_id, Credential.purpose == purpose)
        .where(or_(Credential.expires_at.is_(None), Credential.expires_at > db.now))
        .order_by(is_current.desc(), Credential.id.desc())
        .limit(_MOST_TOKENS)
    ).all()


def revoke_own(db: Db, actor: Actor, credential_id: int) -> None:
    with db.writing():
        credential = db.find(Credential, credential_id)
        if credential.user_id != actor.user_id or credential.purpose not in ("api", "session"):
            raise NotFound
        db.delete(credential)
        kind = "token" if credential.purpose == "api" else "session"
        record(db, actor, f"{kind}.revoked", user_id=actor.id)
