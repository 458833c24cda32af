"""Counts attempts."""

from dataclasses import dataclass

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import aliased

from app.accounts.models import User
from app.audit.log import record
from app.challenges.models import Round
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.mail.outbox import queue
from app.submissions.models import Attempt, Grant, Submission
from app.teams.models import Membership

_Mate = aliased(Membership)
_TEAM = (
    select(_Mate.team_id, _Mate.user_id)
    .join(Membership, Membership.team_id == _Mate.team_id)
    .where(Membership.user_id == bindparam("user"))
    .where(Membership.challenge_id == bindparam("challenge"))
)
_SPENT = (
    select(Submission.id, Submission.digest)
    .join(Attempt, Attempt.submission_id == Submission.id)
    .where(Attempt.user_id == bindparam("user"))
    .where(Attempt.round_id == bindparam("round"))
    .order_by(Attempt.number)
)
_GRANTED = select(func.count()).where(
    Grant.user_id.in_(bindparam("users", expanding=True)),
    Grant.round_id == bindparam("round"),
)


@dataclass(frozen=True)
class Quota:
    """Where one user stands in one round."""

    team_id: int | None
    members: list[int]
    allowed: int
    # The digest of the predictions in each submission counted against the user, by its id.
    spent: dict[int, str]

    @property
    def left(self) -> int:
        return max(0, self.allowed - len(self.spent))

    def earlier_with(self, digest: str) -> int | None:
        return next((id_ for id_, each in self.spent.items() if each == digest), None)


def team_and_members(db: Db, user_id: int, challenge_id: int) -> tuple[int | None, list[int]]:
    """Someone without a team is their only member."""
    team = db.connection().execute(_TEAM, {"user": user_id, "challenge": challenge_id}).all()
    return (team[0].team_id, [mate.user_id for mate in team]) if team else (None, [user_id])


def quota_of(db: Db, user_id: int, round_: Round) -> Quota:
    place = {"round": round_.id}
    run = db.connection().execute
    team_id, members = team_and_members(db, user_id, round_.challenge.id)
    return Quota(
        team_id=team_id,
        members=members,
        allowed=round_.phase.attempts + run(_GRANTED, place | {"users": members}).scalar_one(),
        spent={row.id: row.digest for row in run(_SPENT, place | {"user": user_id})},
    )


def charge(db: Db, round_: Round, user_id: int, submission_id: int, number: int) -> None:
    db.add(
        Attempt(
            user_id=user_id,
            round_id=round_.id,
            number=number,
            submission_id=submission_id,
        )
    )


def grant_attempt(db: Db, actor: Actor, round_: Round, user_id: int, reason: str) -> None:
    actor.require_organiser(round_.challenge.id)
    with db.writing():
        user, challenge = db.find(User, user_id), round_.challenge
        if round_.phase.finalised_at or user.deleted_at:
            raise Conflict("This phase is final, or the account has been deleted.")
        quota = quota_of(db, user.id, round_)
        # More can be spent than is allowed, say after the phase's limit was lowered.
        for _ in range(1 + max(0, len(quota.spent) - quota.allowed)):
            db.add(Grant(user_id=user.id, round_id=round_.id))
        detail = f"{round_.label}: {reason}"
        record(db, actor, "attempt.granted", detail, user_id=user.id, challenge_id=challenge.id)
        body = f"You have one more attempt in {round_.track.name}, {round_.phase.name}: {reason}"
        path = f"/c/{challenge.slug}/dashboard"
        for address in db.scalars(select(User.email).where(User.id.in_(quota.members))).all():
            queue(db, address, f"{challenge.name}: one more attempt", body, path)
