"""Who may download and submit."""

from collections.abc import Sequence

from sqlalchemy import ScalarSelect, bindparam, func, select

from app.core.actor import Actor
from app.core.errors import Forbidden
from app.core.site import Db
from app.models.accounts import User
from app.models.challenges import Challenge
from app.models.eula import Agreement, State

_LATEST = (
    select(Agreement)
    .where(Agreement.user_id == bindparam("user"), Agreement.challenge_id == bindparam("challenge"))
    .order_by(Agreement.id.desc())
    .limit(1)
)
_LATEST_STATE = _LATEST.with_only_columns(Agreement.state)
_WHY_NOT = {
    "pending": "Your signed EULA is waiting for an organiser's review.",
    "rejected": "Your signed EULA was rejected. See the EULA page for why, and upload it again.",
    "revoked": "Your access to this challenge was revoked. See the EULA page for why.",
    "outdated": "The EULA has changed. Sign the new version to carry on.",
}


def latest_agreement(db: Db, user_id: int, challenge: Challenge) -> Agreement | None:
    return db.scalar(_LATEST, {"user": user_id, "challenge": challenge.id})


def latest_state_of_user(challenge: Challenge) -> ScalarSelect[State]:
    """Gives a column for a query of users: the state of each one's latest agreement, if any."""
    signed = select(Agreement.state).filter_by(user_id=User.id, challenge_id=challenge.id)
    return signed.order_by(Agreement.id.desc()).limit(1).scalar_subquery()


def eula_state(db: Db, actor: Actor, challenge: Challenge) -> str:
    """Gives the state of the actor's latest agreement, or "unsigned"."""
    whose = {"user": actor.user_id, "challenge": challenge.id}
    return db.scalar(_LATEST_STATE, whose) or "unsigned"


def require_approval(db: Db, actor: Actor, challenge: Challenge) -> None:
    if actor.previews(challenge.id):
        raise Forbidden("A preview stops here: it changes nothing and spends no attempt.")
    if (state := eula_state(db, actor, challenge)) != "approved":
        raise Forbidden(_WHY_NOT.get(state, "Sign this challenge's EULA and have it approved."))


def require_reader(db: Db, actor: Actor, challenge: Challenge) -> None:
    """Requires an approved participant or an organiser. Organisers see all that participants do."""
    if not (actor.organises(challenge.id) or actor.previews(challenge.id)):
        require_approval(db, actor, challenge)


def participant_addresses(db: Db, challenge: Challenge) -> Sequence[str]:
    """Lists everyone who is approved, is waiting to be, or has to sign a new version."""
    # A rejected copy of a new version leaves its sender among those who have to sign it.
    latest = (
        select(func.max(Agreement.id))
        .where(Agreement.challenge_id == challenge.id)
        .where(Agreement.state.not_in(("rejected", "replaced")))
        .group_by(Agreement.user_id)
    )
    signed = select(Agreement.user_id).where(
        Agreement.id.in_(latest), Agreement.state.in_(("pending", "approved", "outdated"))
    )
    active = User.disabled_at.is_(None), User.deleted_at.is_(None)
    return db.scalars(select(User.email).where(User.id.in_(signed), *active)).all()
