"""Signing up. No reply here tells whether an address already has an account."""

from app.accounts import addresses, credentials, links, passwords
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.core.text import Email, Input, Line, OptionalLine
from app.core.throttle import Throttle, count_all
from app.mail.outbox import queue
from app.models.accounts import User, digest_of, user_by_email

# Enough for a class of 200 behind one address, who may each need a second go.
_PER_CLIENT = Throttle("registrations by client", limit=400, minutes=60)
_MOVED = "This address belongs to an account that has since moved to another one."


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
    _PER_CLIENT.require_room(db, client)
    passwords.require_strong(form.password, form.email, form.name)
    count_all(db, [(_PER_CLIENT, client), (links.MAILS_PER_ADDRESS, form.email)])
    password_hash = passwords.hash_of(form.password)
    with db.writing():
        if explain_closed_address(db, form.email):
            return
        user = user_by_email(db, form.email)
        if user and user.verified_at:
            body = (
                "Someone tried to register with this address, which already has an account. "
                "If that was you and you have forgotten the password, reset it here:"
            )
            queue(db, form.email, "You already have an account", body, "/reset")
            return
        user = _fill_in(db, user, NewAccount(**form.model_dump()), password_hash)
        record(db, user.as_actor, "account.registered", user_id=user.id)
        links.send(db, user, "verify", user.email)


def explain_closed_address(db: Db, email: str) -> bool:
    """Tells the mailbox why, if its address can neither be registered nor get a reset link."""
    user, former = user_by_email(db, email), addresses.former_owner(db, email)
    contact = db.site.settings.contact or "the site's administrators"
    if user and user.disabled_at:
        body = (
            f"An administrator has disabled this address's account. To ask why, write to {contact}."
        )
        queue(db, email, "Your account is disabled", body)
        return True
    if former and not former.deleted_at:
        body = f"{_MOVED} Log in with the new address or, if you have lost it, write to {contact}."
        queue(db, email, "Your account has another address", body, about=former.id)
        return True
    return False


def mark_verified(db: Db, user: User) -> User:
    """Confirms the address, and returns its account.

    Only now does a deleted account's address get that account back, with its spent attempts.
    """
    credentials.revoke(db, user.id, "verify")
    if not user.verified_at and (former := addresses.former_owner(db, user.email)):
        if not former.deleted_at:
            raise Conflict(_MOVED)
        addresses.absorb(db, former, user)
        addresses.assign(db, former, user.email)
        for field in (*Profile.model_fields, "password_hash", "is_admin", "disabled_at"):
            setattr(former, field, getattr(user, field))
        former.deleted_at = None
        user = former
    user.verified_at = user.verified_at or db.now
    return user


def verify_address(db: Db, secret: str, password: str) -> str:
    """Confirms and returns the address. The password shows that its owner registered it."""
    _, user = links.require_live(db, "verify", secret)
    passwords.confirm(db, user.as_actor, password)
    with db.writing():
        _, user = links.require_live(db, "verify", secret)
        user = mark_verified(db, user)
        record(db, user.as_actor, "account.verified", user_id=user.id)
    return user.email


def add_account(db: Db, actor: Actor, account: NewAccount) -> int:
    """Adds an account whose address counts as confirmed."""
    actor.require_admin()
    password_hash = passwords.hash_new(account.password, account.email, account.name)
    with db.writing():
        user = user_by_email(db, account.email)
        if user and user.verified_at:
            raise Conflict(f"{account.email} already has an account.")
        user = mark_verified(db, _fill_in(db, user, account, password_hash))
        role = "administrator" if account.is_admin else "participant"
        record(db, actor, "account.added", role, user_id=user.id)
    return user.id


def update_profile(db: Db, actor: Actor, profile: Profile) -> None:
    with db.writing():
        user = db.find(User, actor.user_id)
        changed = [field for field, value in profile if getattr(user, field) != value]
        for field in changed:
            setattr(user, field, getattr(profile, field))
        if changed:
            record(db, actor, "account.changed", ", ".join(changed), user_id=user.id)


def _fill_in(db: Db, user: User | None, account: NewAccount, password_hash: str) -> User:
    """Makes the account, or takes over an unconfirmed registration of this address."""
    if user:
        credentials.revoke_access(db, user.id)
    user = user or User(email_digest=digest_of(account.email), created_at=db.now)
    user.email, user.password_hash = account.email, password_hash
    user.name = account.name or account.email.partition("@")[0]
    user.institution, user.country = account.institution, account.country
    user.is_admin = account.is_admin
    return db.insert(user)
