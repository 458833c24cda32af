"""Makes and unmakes the site's administrators, who run every challenge."""

from sqlalchemy import select

from app.accounts import credentials
from app.accounts.management import other_account
from app.audit.log import record
from app.core.actor import Actor
from app.core.site import Db
from app.models.accounts import Organiser, User
from app.roles.organisers import prepare_for_role
from app.submissions.owners import keep_unranked


def promote(db: Db, actor: Actor, user_id: int) -> None:
    with db.writing():
        user = other_account(db, actor, user_id)
        prepare_for_role(db, user, "an administrator of the site")
        user.is_admin = True
        record(db, actor, "account.promote", user_id=user.id)


def demote(db: Db, actor: Actor, user_id: int) -> None:
    with db.writing():
        user = other_account(db, actor, user_id)
        _end_administration(db, user)
        credentials.revoke_access(db, user.id)
        record(db, actor, "account.demote", user_id=user.id)


def end_roles(db: Db, user: User) -> None:
    """Takes every role from an account that is being deleted."""
    for role in db.scalars(select(Organiser).filter_by(user_id=user.id)).all():
        db.delete(role)
        keep_unranked(db, user.id, role.challenge_id)
    _end_administration(db, user)


def _end_administration(db: Db, user: User) -> None:
    if user.is_admin:
        user.is_admin = False
        keep_unranked(db, user.id, None)
