"""Signing up. No reply here tells whether an address already has an account."""

from app.accounts import credentials, passwords
from app.accounts.models import User, digest_of, user_by_email
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.site import Db
from app.core.text import Email, Input, Line, OptionalLine
from app.core.throttle import Throttle
from app.mail.outbox import queue, take_back

_CONFIRM = "Confirm your address"
MAILS_PER_CLIENT = Throttle("account mail by client", limit=30, minutes=60)
MAILS_PER_ADDRESS = Throttle("account mail by address", limit=5, minutes=60)


class Profile(Input, frozen=True):
    name: Line
    institution: Line
    country: Line


class Registration(Profile, frozen=True):
    email: Email
    password: str


class NewAccount(Input, frozen=True):
    email: Email
    password: str
    name: OptionalLine = ""
    institution: OptionalLine = ""
    country: OptionalLine = ""
    is_admin: bool = False


def register(db: Db, form: Registration, client: str) -> None:
    MAILS_PER_CLIENT.count(db, client)
    password_hash = passwords.hash_new(form.password, form.email, form.name)
    MAILS_PER_ADDRESS.count(db, form.email)
    with db.writing():
        user = user_by_email(db, form.email)
        if user and (user.verified_at or user.disabled_at):
            body = (
                "Someone tried to register with this address, which already has an account. "
                "If that was you and you have forgotten the password, reset it here:"
            )
            queue(db, form.email, "You already have an account", body, "/reset")
            return
        user = _fill_in(db, user, NewAccount(**form.model_dump()), password_hash)
        record(db, user.as_actor, "account.registered", user_id=user.id)
        secret = credentials.issue(db, user, "verify")
        body = "Open this link within three days to confirm your address:"
        queue(db, user.email, _CONFIRM, body, f"/verify/{secret}")


def mark_verified(db: Db, user: User) -> None:
    user.verified_at = user.verified_at or db.now
    take_back(db, user.email, _CONFIRM)


def verify_address(db: Db, secret: str, password: str) -> str:
    """Returns the address. The password shows that the mailbox's owner made this registration."""
    found = credentials.look_up(db, "verify", secret)
    if found:
        passwords.confirm(db, found[1].as_actor, password)
    with db.writing():
        if not (found := credentials.look_up(db, "verify", secret)):
            raise Invalid(
                "This link has been used or has expired. Log in, or reset your password, "
                "which also confirms your address."
            )
        credential, user = found
        db.delete(credential)
        mark_verified(db, user)
        record(db, user.as_actor, "account.verified", user_id=user.id)
    return user.email


def add_account(db: Db, actor: Actor, account: NewAccount) -> int:
    """An account whose address counts as verified."""
    actor.require_admin()
    password_hash = passwords.hash_new(account.password, account.email, account.name)
    with db.writing():
        user = user_by_email(db, account.email)
        if user and user.verified_at:
            raise Conflict(f"{account.email} already has an account.")
        user = _fill_in(db, user, account, password_hash)
        mark_verified(db, user)
        role = "administrator" if account.is_admin else "participant"
        record(db, actor, "account.added", role, user_id=user.id)
    return user.id


def update_profile(db: Db, actor: Actor, profile: Profile) -> None:
    with db.writing():
        user = db.find(User, actor.user_id)
        changed = [field for field, value in profile if getattr(user, field) != value]
        user.name, user.institution, user.country = (
            profile.name,
            profile.institution,
            profile.country,
        )
        if changed:
            record(db, actor, "account.changed", ", ".join(changed), user_id=user.id)


def _fill_in(db: Db, user: User | None, account: NewAccount, password_hash: str) -> User:
    """Takes over the row of an unconfirmed or deleted account with this address."""
    if user:
        credentials.revoke_access(db, user.id)
    user = user or User(email_digest=digest_of(account.email), created_at=db.now)
    user.email, user.password_hash, user.deleted_at = account.email, password_hash, None
    user.name = account.name or account.email.partition("@")[0]
    user.institution, user.country = account.institution, account.country
    user.is_admin = account.is_admin
    return db.insert(user)
