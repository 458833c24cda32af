"""Changing a password, or setting a new one through a link."""

from datetime import timedelta

from app.accounts import credentials, passwords
from app.accounts.models import User, user_by_email
from app.accounts.registration import MAILS_PER_ADDRESS, MAILS_PER_CLIENT, mark_verified
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.site import Db
from app.mail.outbox import queue


def request_reset(db: Db, email: str, client: str) -> None:
    MAILS_PER_CLIENT.count(db, client)
    MAILS_PER_ADDRESS.count(db, email)
    with db.writing():
        user = user_by_email(db, email)
        if user and user.is_active:
            body = "Open this link within an hour to choose a new password, or ignore this message:"
            queue(db, user.email, "Reset your password", body, _reset_path(db, user))


def issue_reset_link(db: Db, actor: Actor, user_id: int) -> str:
    """For an organiser to pass on when mail does not get through."""
    actor.require_admin()
    with db.writing():
        user = db.find(User, user_id)
        if not user.is_active:
            raise Conflict("Enable this account first.")
        record(db, actor, "account.reset_link", user_id=user.id)
        return db.site.settings.public_url + _reset_path(db, user, timedelta(days=1))


def reset_password(db: Db, secret: str, password: str) -> None:
    user = _holder_of(db, secret)
    password_hash = passwords.hash_new(password, user.email, user.name)
    with db.writing():
        user = _holder_of(db, secret)
        mark_verified(db, user)
        _set_password(db, user, password_hash)
        credentials.revoke(db, user.id, "api")


def change_password(db: Db, actor: Actor, current: str, password: str) -> str:
    """Ends every session, and returns a new one for the caller."""
    passwords.confirm(db, actor, current, field="current")
    password_hash = passwords.hash_new(password, actor.email, actor.name)
    with db.writing():
        user = db.find(User, actor.user_id)
        _set_password(db, user, password_hash)
        return credentials.start_session(db, user)


def _reset_path(db: Db, user: User, lifetime: timedelta | None = None) -> str:
    credentials.revoke(db, user.id, "reset")
    return f"/reset/{credentials.issue(db, user, 'reset', lifetime=lifetime)}"


def _holder_of(db: Db, secret: str) -> User:
    if not (found := credentials.look_up(db, "reset", secret)):
        raise Invalid("This link has been used or has expired. Ask for a new one.")
    return found[1]


def _set_password(db: Db, user: User, password_hash: str) -> None:
    user.password_hash = password_hash
    credentials.revoke(db, user.id, "session", "pending_login", "reset", "verify")
    record(db, user.as_actor, "account.password_changed", user_id=user.id)
    body = "Your password was changed. If that was not you, reset it now:"
    queue(db, user.email, "Your password was changed", body, "/reset")
