"""Counts attempts: those that are spent, and those that can be spent now."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import bindparam, select
from sqlalchemy.orm import aliased

from app.core.site import Db
from app.models.challenges import Phase, Round
from app.models.submissions import Attempt, Grant, Submission
from app.models.teams import Membership

_Mate = aliased(Membership)
_TEAM = (
    select(_Mate.team_id, _Mate.user_id)
    .join(Membership, Membership.team_id == _Mate.team_id)
    .where(Membership.user_id == bindparam("user"))
    .where(Membership.challenge_id == bindparam("challenge"))
)
_SPENT = (
    select(Submission.id, Submission.digest, Submission.received_at, Attempt.is_readable)
    .join(Attempt, Attempt.submission_id == Submission.id)
    .where(Attempt.user_id == bindparam("user"))
    .where(Attempt.round_id == bindparam("round"))
    .order_by(Attempt.number)
)
_GRANTED = (
    select(Grant.id, Grant.ends_at, Grant.submission_id)
    .where(Grant.user_id.in_(bindparam("users", expanding=True)))
    .where(Grant.round_id == bindparam("round"))
)


class Extension(NamedTuple):
    ends_at: datetime
    grant_id: int


@dataclass(frozen=True)
class Quota:
    """Where one user stands in one round, at one instant."""

    at: datetime
    team_id: int | None
    members: list[int]
    allowed: int
    # The ids of the members' grants that count towards `allowed`.
    grants: list[int]
    # The ids of the submissions that are counted against the user.
    spent: list[int]
    # The digest of the predictions in each of those that the user may see, by its id.
    readable: dict[int, str]
    # Those that are neither spent nor over, the first to end first.
    extensions: list[Extension]
    is_phase_open: bool
    # Whether the deadline has passed and an extension lets the user submit all the same.
    is_extended: bool
    # When the next day begins, if the day's attempts are spent and others are left.
    next_attempt_at: datetime | None

    @property
    def left(self) -> int:
        unspent = max(0, self.allowed - len(self.spent))
        return min(unspent, len(self.extensions)) if self.is_extended else unspent

    @property
    def is_open(self) -> bool:
        return self.is_phase_open or self.is_extended

    @property
    def can_submit(self) -> bool:
        return self.is_open and self.left > 0 and not self.next_attempt_at

    @property
    def extended_until(self) -> datetime | None:
        return self.extensions[-1].ends_at if self.extensions else None

    def earlier_with(self, digest: str) -> int | None:
        return next((id_ for id_, each in self.readable.items() if each == digest), None)


def team_and_members(db: Db, user_id: int, challenge_id: int) -> tuple[int | None, list[int]]:
    """Finds a user's team and its members. Someone without a team is their only member."""
    team = db.connection().execute(_TEAM, {"user": user_id, "challenge": challenge_id}).all()
    return (team[0].team_id, [mate.user_id for mate in team]) if team else (None, [user_id])


def quota_of(db: Db, user_id: int, round_: Round, at: datetime | None = None) -> Quota:
    """Works out a user's quota as of now, or of the instant when an upload arrived."""
    at, phase, run = at or db.now, round_.phase, db.connection().execute
    team_id, members = team_and_members(db, user_id, round_.challenge.id)
    spent = run(_SPENT, {"round": round_.id, "user": user_id}).all()
    grants = run(_GRANTED, {"round": round_.id, "users": members}).all()
    unspent = [Extension(g.ends_at, g.id) for g in grants if g.ends_at and not g.submission_id]
    extensions = sorted(each for each in unspent if at < each.ends_at)
    lapsed = {each.grant_id for each in unspent if at >= each.ends_at}
    counting = [grant.id for grant in grants if grant.id not in lapsed]
    allowed, state = phase.attempts + len(counting), phase.state(at)
    next_attempt_at = None
    if state == "open" and len(spent) < allowed:
        next_attempt_at = _end_of_spent_day(phase, [row.received_at for row in spent], at)
    return Quota(
        at=at,
        team_id=team_id,
        members=members,
        allowed=allowed,
        grants=counting,
        spent=[row.id for row in spent],
        readable={row.id: row.digest for row in spent if row.is_readable},
        extensions=extensions,
        is_phase_open=state == "open",
        is_extended=state == "closed" and bool(extensions),
        next_attempt_at=next_attempt_at,
    )


def charge(
    db: Db, round_: Round, user_id: int, submission_id: int, number: int, is_readable: bool = True
) -> None:
    db.add(
        Attempt(
            user_id=user_id,
            round_id=round_.id,
            number=number,
            submission_id=submission_id,
            is_readable=is_readable,
        )
    )


def _end_of_spent_day(phase: Phase, received: list[datetime], at: datetime) -> datetime | None:
    """Returns the next midnight in the phase's zone, if the day's attempts are all spent."""
    if not phase.attempts_per_day:
        return None
    zone = ZoneInfo(phase.time_zone)
    today = at.astimezone(zone).date()
    if sum(each.astimezone(zone).date() == today for each in received) < phase.attempts_per_day:
        return None
    return datetime.combine(today + timedelta(days=1), time(), zone).astimezone(UTC)
