"""Changing a password, or setting a new one through a link."""

from app.accounts import credentials, links, passwords
from app.accounts.registration import explain_closed_address, mark_verified
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.core.throttle import Throttle, count_all
from app.mail.outbox import queue
from app.models.accounts import User, user_by_email

# Enough for a class of 200 behind one address, who may each ask twice.
_PER_CLIENT = Throttle("resets by client", limit=400, minutes=60)


def request_reset(db: Db, email: str, client: str) -> None:
    """Mails a link. Anyone can ask for one, so asking leaves earlier links working."""
    count_all(db, [(_PER_CLIENT, client), (links.MAILS_PER_ADDRESS, email)])
    with db.writing():
        if not explain_closed_address(db, email) and (user := user_by_email(db, email)):
            links.send(db, user, "reset", user.email)


def issue_reset_link(db: Db, actor: Actor, user_id: int) -> str:
    """Returns a link for an administrator to pass on. It takes the place of all earlier ones."""
    actor.require_admin()
    with db.writing():
        user = db.find(User, user_id)
        if not user.is_active:
            raise Conflict("Enable this account first.")
        record(db, actor, "account.reset_link", user_id=user.id)
        credentials.revoke(db, user.id, "reset")
        secret = credentials.issue(db, user, "reset", lifetime=links.BY_HAND)
    return f"{db.site.settings.public_url}{links.PATHS['reset']}/{secret}"


def reset_password(db: Db, secret: str, password: str) -> None:
    _, user = links.require_live(db, "reset", secret)
    password_hash = passwords.hash_new(password, user.email, user.name)
    with db.writing():
        _, user = links.require_live(db, "reset", secret)
        user = mark_verified(db, user)
        _set_password(db, user, password_hash)
        credentials.revoke(db, user.id, "api")


def change_password(db: Db, actor: Actor, current: str, password: str) -> str:
    """Sets the password, ends every session, and returns a new one for the caller."""
    passwords.confirm(db, actor, current, field="current")
    password_hash = passwords.hash_new(password, actor.email, actor.name)
    with db.writing():
        user = db.find(User, actor.user_id)
        _set_password(db, user, password_hash)
        return credentials.start_session(db, user)


def _set_password(db: Db, user: User, password_hash: str) -> None:
    user.password_hash = password_hash
    credentials.revoke(db, user.id, "session", "pending_login", "reset", "verify", "address")
    record(db, user.as_actor, "account.password_changed", user_id=user.id)
    body = "Your password was changed. If that was not you, reset it now:"
    queue(db, user.email, "Your password was changed", body, "/reset")
