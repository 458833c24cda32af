"""What administrators do with accounts."""

from typing import Any, Literal

from sqlalchemy import select

from app.accounts import credentials
from app.accounts.registration import mark_verified
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.paging import Page, page_of_query, search_clause
from app.core.site import Db
from app.models.accounts import Organiser, User

Change = Literal["verify", "disable", "enable", "log-out"]

_ACCOUNTS = select(
    User.id,
    User.email,
    User.name,
    User.institution,
    User.country,
    User.is_admin,
    select(Organiser.id).where(Organiser.user_id == User.id).exists().label("is_organiser"),
    User.totp_secret.is_not(None).label("has_authenticator"),
    User.created_at,
    User.verified_at,
    User.disabled_at,
).where(User.deleted_at.is_(None))


def search_accounts(db: Db, actor: Actor, search: str, unverified: bool, page: int) -> Page:
    actor.require_admin()
    query = _ACCOUNTS.where(
        search_clause(search, User.email, User.name, User.institution, User.country)
    )
    if unverified:
        query = query.where(User.verified_at.is_(None), User.disabled_at.is_(None))
    return page_of_query(db, query.order_by(User.id.desc()), page)


def describe_account(db: Db, actor: Actor, user_id: int) -> Any:
    if user_id != actor.id:
        actor.require_admin()
    if not (account := db.execute(_ACCOUNTS.where(User.id == db.find(User, user_id).id)).first()):
        raise NotFound("This account has been deleted.")
    return account


def change_account(db: Db, actor: Actor, user_id: int, change: Change) -> int:
    """Changes an account and returns its id. That differs if a deleted account is revived."""
    with db.writing():
        user = other_account(db, actor, user_id)
        if change == "verify":
            user = mark_verified(db, user)
        elif change == "enable":
            user.disabled_at = None
        else:
            credentials.revoke_access(db, user.id)
            if change == "disable":
                user.disabled_at = db.now
        record(db, actor, f"account.{change}", user_id=user.id)
    return user.id


def other_account(db: Db, actor: Actor, user_id: int) -> User:
    """Returns an account that the actor may change as an administrator."""
    actor.require_admin()
    if user_id == actor.id:
        raise Conflict("Ask another administrator to change your own account.")
    describe_account(db, actor, user_id)
    return db.find(User, user_id)


def has_admin(db: Db, besides: int = 0) -> bool:
    others = _ACCOUNTS.where(User.is_admin, User.disabled_at.is_(None), User.id != besides)
    return db.scalar(others) is not None
