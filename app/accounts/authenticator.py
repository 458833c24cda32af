"""The second factor: time-based codes, with recovery codes for a lost phone."""

import base64
import hmac
import re
import secrets

import pyotp

from app.accounts import credentials, passwords
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Forbidden, Invalid
from app.core.site import Db
from app.mail.outbox import queue
from app.models.accounts import User

_RECOVERY_CODES = 10
_STEP_SECONDS = 30
_WRONG_CODE = "That code is wrong or has been used. Wait for the next one and try again."


def proposed_secret(session_secret: str) -> str:
    """Returns a key that lasts the session, so a mistyped code does not mean scanning again."""
    derived = hmac.digest(session_secret.encode(), b"authenticator", "sha256")
    return base64.b32encode(derived[:20]).decode()


def provisioning_uri(db: Db, actor: Actor, secret: str) -> str:
    issuer = db.site.settings.site_name
    return pyotp.TOTP(secret).provisioning_uri(name=actor.email, issuer_name=issuer)


def enable(db: Db, actor: Actor, secret: str, code: str, password: str) -> tuple[list[str], str]:
    """Turns two-step login on, and returns the recovery codes and the only session left."""
    passwords.confirm(db, actor, password)
    with db.writing():
        user = db.find(User, actor.user_id)
        if user.totp_secret:
            raise Conflict("Two-step login is already on.")
        user.totp_secret, user.totp_last_step = secret, 0
        spend_code(db, user, code)
        credentials.revoke(db, user.id, "session", "pending_login")
        codes = [base64.b32encode(secrets.token_bytes(15)).decode() for _ in range(_RECOVERY_CODES)]
        for recovery in codes:
            credentials.issue(db, user, "recovery", secret=recovery)
        record(db, actor, "account.two_step_on", user_id=user.id)
        session = credentials.start_session(db, user)
    return ["-".join(re.findall("....", recovery)) for recovery in codes], session


def disable_own(db: Db, actor: Actor, password: str) -> None:
    passwords.confirm(db, actor, password)
    with db.writing():
        _disable(db, actor, db.find(User, actor.user_id))


def disable_for(db: Db, actor: Actor, user_id: int) -> None:
    """Turns two-step login off for someone who has lost both phone and recovery codes."""
    actor.require_admin()
    if user_id == actor.id:
        raise Forbidden("Change your own two-step login on your account page.")
    with db.writing():
        _disable(db, actor, db.find(User, user_id))


def spend_code(db: Db, user: User, typed: str) -> None:
    """Accepts a code from the app or a recovery code. Each works once."""
    code = re.sub(r"[\s-]", "", typed).upper()
    recovery = credentials.look_up(db, "recovery", code)
    if recovery and recovery[1].id == user.id:
        db.delete(recovery[0])
        return
    now = int(db.now.timestamp()) // _STEP_SECONDS
    for step in range(max(now - 1, user.totp_last_step + 1), now + 2):
        if user.totp_secret and pyotp.HOTP(user.totp_secret).verify(code, counter=step):
            user.totp_last_step = step
            return
    raise Invalid(_WRONG_CODE, "code")


def _disable(db: Db, actor: Actor, user: User) -> None:
    user.totp_secret = None
    credentials.revoke(db, user.id, "recovery", "session", "pending_login")
    record(db, actor, "account.two_step_off", user_id=user.id)
    body = "Two-step login is off for your account. If you did not ask, tell an administrator."
    queue(db, user.email, "Two-step login is off", body)
