"""Finds an entry's owners: its sender, and the teammates who were charged for it."""

from sqlalchemy import Select, bindparam, exists, select, update

from app.core.site import Db
from app.labels.disclosures import record_former_organiser
from app.models.accounts import Organiser, User
from app.models.challenges import Phase, Round
from app.models.submissions import Attempt, Submission
from app.models.teams import Membership

_IS_SENDER = Attempt.user_id == Submission.user_id
_IS_MEMBER = exists().where(
    Membership.user_id == Attempt.user_id, Membership.team_id == Submission.team_id
)
_WAS_MEMBER = Submission.made_by_team & Attempt.is_readable

# Pairs each submission with its sender, and with the members of its team who paid for it.
OWNERS = (
    select(Attempt.user_id, Attempt.submission_id)
    .join(Submission, Submission.id == Attempt.submission_id)
    .where(_IS_SENDER | _IS_MEMBER | _WAS_MEMBER)
)
_OWNED = OWNERS.with_only_columns(Attempt.submission_id).correlate(None)
_ORGANISERS = select(Organiser.user_id).filter_by(challenge_id=bindparam("challenge"))
_OF_ORGANISERS = _OWNED.where(
    Attempt.round_id == bindparam("round"),
    Attempt.user_id.in_(select(User.id).where(User.is_admin | User.id.in_(_ORGANISERS))),
)


def owned_by(user_id: int) -> Select[int]:
    """Selects the ids of the submissions that a user is behind."""
    return _OWNED.where(Attempt.user_id == user_id)


def entered_by_organisers(db: Db, round_: Round) -> set[int]:
    """Finds the submissions that belong to someone who runs the challenge today.

    They take no rank. That is marked on them when the role ends or the ranking is made final.
    """
    if round_.phase.finalised_at:
        return set()
    sought = {"challenge": round_.challenge.id, "round": round_.id}
    return set(db.scalars(_OF_ORGANISERS, sought))


def keep_unranked(db: Db, user_id: int, challenge_id: int | None) -> None:
    """Keeps someone whose role ends from a rank, with earlier entries as with new ones.

    Without a challenge, the user was an administrator and organised all of them.
    """
    record_former_organiser(db, user_id, challenge_id)
    rounds = select(Round.id).join(Round.phase).where(Phase.finalised_at.is_(None))
    if challenge_id is not None:
        rounds = rounds.where(Phase.challenge_id == challenge_id)
    theirs = Submission.id.in_(owned_by(user_id)), Submission.round_id.in_(rounds)
    db.execute(update(Submission).where(*theirs).values(unranked="organiser"))
