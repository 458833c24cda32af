"""Logging in and out, and finding the actor behind a session or token."""

import hmac
from dataclasses import dataclass, replace
from datetime import timedelta

from sqlalchemy import update

from app.accounts import authenticator, credentials, passwords
from app.core.actor import ANONYMOUS, Actor
from app.core.errors import Invalid
from app.core.site import Db
from app.core.throttle import Throttle, count_all
from app.models.accounts import Credential, Purpose, user_by_email

# The tight limit is per client, so that a stranger cannot lock someone out before a deadline.
_PER_ACCOUNT_AND_CLIENT = Throttle("login by account and client", limit=10, minutes=15)
# A class of 200 behind one address can all mistype four times and still get in.
_PER_CLIENT = Throttle("login by client", limit=1000, minutes=15)
_PER_ACCOUNT = Throttle("login by account", limit=100, minutes=15)
_PER_KNOWN_DEVICE = Throttle("login from a known device", limit=10, minutes=15)
_CODES = Throttle("second factor", limit=10, minutes=15)
_IDLE_SESSION = timedelta(days=3)
_NOTE_USE_EVERY = timedelta(hours=1)
_REFUSAL = "The address or password is wrong, or the address is not confirmed yet."


@dataclass(frozen=True)
class Login:
    secret: str
    # Shown at the next login, it proves that this browser has known the password.
    device_token: str
    needs_code: bool = False


def log_in(db: Db, email: str, password: str, client: str, device_token: str = "") -> Login:
    """Checks the password, and starts a session or the wait for a second factor.

    A browser with the account's device token has a limit of its own. Strangers cannot use that
    up, not even from the same address.
    """
    email = email.strip().lower()
    user = user_by_email(db, email)
    checked_hash = user.password_hash if user and user.verified_at else ""
    # With the hash in the key, a reset starts the account's counts afresh.
    account = f"{email} {checked_hash}"
    right_token = hmac.new(checked_hash.encode(), b"device", "sha256").hexdigest()
    if checked_hash and hmac.compare_digest(device_token.encode(), right_token.encode()):
        limits = [(_PER_KNOWN_DEVICE, account)]
    else:
        limits = [
            (_PER_ACCOUNT_AND_CLIENT, f"{account} {client}"),
            (_PER_CLIENT, client),
            (_PER_ACCOUNT, account),
        ]
    count_all(db, limits)
    if not passwords.matches(user, password) or not user:
        raise Invalid(_REFUSAL)
    with db.writing():
        if not (user.is_active and user.verified_at and user.password_hash == checked_hash):
            raise Invalid(_REFUSAL)
        for throttle, who in limits:
            throttle.forgive(db, who)
        if user.totp_secret:
            return Login(credentials.issue(db, user, "pending_login"), right_token, needs_code=True)
        return Login(credentials.start_session(db, user), right_token)


def is_waiting_for_code(db: Db, pending_login: str) -> bool:
    return bool(credentials.look_up(db, "pending_login", pending_login))


def finish_login(db: Db, pending_login: str, code: str) -> str:
    if found := credentials.look_up(db, "pending_login", pending_login):
        _CODES.count(db, found[1].id)
    with db.writing():
        if not (found := credentials.look_up(db, "pending_login", pending_login)):
            raise Invalid("This login has timed out. Start again with your password.")
        credential, user = found
        authenticator.spend_code(db, user, code)
        _CODES.forgive(db, user.id)
        db.delete(credential)
        return credentials.start_session(db, user)


def log_out(db: Db, secret: str) -> None:
    with db.writing():
        if found := credentials.look_up(db, "session", secret):
            db.delete(found[0])


def actor_for(db: Db, purpose: Purpose, secret: str) -> Actor:
    if not (found := credentials.look_up(db, purpose, secret)):
        return ANONYMOUS
    credential, user = found
    idle = db.now - (credential.last_used_at or credential.created_at)
    if purpose == "session" and idle > _IDLE_SESSION:
        return ANONYMOUS
    # An organiser's token comes from the shell, or from a session that passed the second factor.
    is_trusted = bool(purpose == "api" or user.totp_secret or db.site.is_demo)
    if is_trusted:
        organised = frozenset(role.challenge_id for role in user.organiser_roles)
        actor = replace(user.as_actor, is_admin=user.is_admin, organised=organised)
    else:
        actor = replace(user.as_actor, needs_authenticator=user.has_role)
    if idle > _NOTE_USE_EVERY:
        used = update(Credential).where(Credential.id == credential.id).values(last_used_at=db.now)
        db.postponed.append(used)
    return actor
