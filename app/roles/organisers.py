"""Adds and removes the organisers of one challenge."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from app.accounts import credentials
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.mail.outbox import queue
from app.models.accounts import Organiser, User, existing_user
from app.models.challenges import Challenge
from app.submissions.owners import keep_unranked


def list_organisers(db: Db, actor: Actor, challenge: Challenge) -> Sequence[Any]:
    actor.require_organiser(challenge.id)
    has_authenticator = User.totp_secret.is_not(None).label("has_authenticator")
    query = select(User.id, User.name, User.email, has_authenticator).join(Organiser)
    return db.execute(query.where(Organiser.challenge_id == challenge.id).order_by(User.name)).all()


def organised_by_user(db: Db, actor: Actor, user_id: int) -> set[int]:
    """Returns the ids of the challenges that this account was made an organiser of."""
    actor.require_admin()
    return set(db.scalars(select(Organiser.challenge_id).filter_by(user_id=user_id)))


def add_organiser(db: Db, actor: Actor, challenge: Challenge, email: str) -> None:
    actor.require_admin()
    with db.writing():
        user = existing_user(db, email)
        if user.is_admin:
            raise Conflict(f"{user.name} is an administrator, and so runs every challenge.")
        if _role(db, user.id, challenge):
            raise Conflict(f"{user.name} is an organiser of this challenge already.")
        prepare_for_role(db, user, f"an organiser of “{challenge.name}”")
        actor.require_confirmed(
            f"{user.name} ({user.email}) will see this challenge's participants and per-video "
            "results, which give labels away, and will not be ranked in it. Their sessions and "
            "API tokens end."
        )
        db.add(Organiser(user_id=user.id, challenge_id=challenge.id))
        record(db, actor, "organiser.added", user_id=user.id, challenge_id=challenge.id)


def remove_organiser(db: Db, actor: Actor, challenge: Challenge, user_id: int) -> None:
    actor.require_admin()
    with db.writing():
        if not (role := _role(db, db.find(User, user_id).id, challenge)):
            raise Conflict("This account is not an organiser of this challenge.")
        db.delete(role)
        keep_unranked(db, user_id, challenge.id)
        credentials.revoke_access(db, user_id)
        record(db, actor, "organiser.removed", user_id=user_id, challenge_id=challenge.id)


def _role(db: Db, user_id: int, challenge: Challenge) -> Organiser | None:
    return db.scalar(select(Organiser).filter_by(user_id=user_id, challenge_id=challenge.id))


def prepare_for_role(db: Db, user: User, title: str) -> None:
    """Ends the sessions and tokens of someone who gets a role, and tells them."""
    if not (user.verified_at and user.is_active):
        raise Conflict("This account is disabled, or its address is not confirmed.")
    # A token made without a second factor must not gain powers.
    credentials.revoke_access(db, user.id)
    body = (
        f"You are now {title}. Your sessions and API tokens have ended. Log in again, and set "
        "up two-step login if you have not yet:"
    )
    queue(db, user.email, f"You are now {title}", body, "/admin")
