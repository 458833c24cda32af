"""Reads the facts that a standing rests on: who the entrant is, what is spent and what granted."""

from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Integer, bindparam, func, select, union

from app.core.errors import Forbidden
from app.core.site import Db
from app.models.accounts import Organiser, User
from app.models.challenges import Round
from app.models.submissions import Attempt, Choice, Grant, Submission
from app.models.teams import Membership, Team

_USER, _CHALLENGE = bindparam("user", type_=Integer), bindparam("challenge", type_=Integer)
_OWN_TEAM = select(Membership.team_id).filter_by(user_id=_USER, challenge_id=_CHALLENGE)
_TEAM = func.coalesce(bindparam("joining", type_=Integer), _OWN_TEAM.scalar_subquery())
_MEMBERS = union(select(_USER), select(Membership.user_id).where(Membership.team_id == _TEAM))
# Roles are read from the tables, since an actor has none until an authenticator is set up.
_IS_ORGANISER = User.is_admin | (
    select(Organiser.id).filter_by(user_id=User.id, challenge_id=_CHALLENGE).exists()
)
_PEOPLE = (
    select(User.id, User.name, _IS_ORGANISER, Team.id, Team.name)
    .select_from(User)
    .outerjoin(Team, Team.id == _TEAM)
    .where(User.id.in_(_MEMBERS))
    .order_by(User.id)
)

_ROUND, _TEAM_ID = bindparam("round", type_=Integer), bindparam("team", type_=Integer)
_USERS = union(select(_USER), select(Membership.user_id).filter_by(team_id=_TEAM_ID))
_PAID_FOR = (
    select(Attempt.submission_id).filter_by(round_id=_ROUND).where(Attempt.user_id.in_(_USERS))
)
# A team's entries count against it even if all who paid for them have left.
_TEAMS_OWN = select(Submission.id).filter_by(team_id=_TEAM_ID, round_id=_ROUND).correlate(None)
_SPENT = (
    select(
        Submission.id,
        Submission.user_id,
        Submission.digest,
        Submission.received_at,
        Submission.choice,
        select(Grant.id).where(Grant.submission_id == Submission.id).exists(),
        Attempt.user_id,
        Attempt.is_readable,
    )
    .join(Attempt, Attempt.submission_id == Submission.id)
    .where(Submission.id.in_(union(_PAID_FOR.correlate(None), _TEAMS_OWN)))
    .order_by(Submission.id)
)
_UNSPENT_GRANTS = (
    select(Grant.id, Grant.ends_at)
    .filter_by(round_id=_ROUND, submission_id=None)
    .where(Grant.user_id.in_(_USERS))
    .order_by(Grant.ends_at.nulls_first(), Grant.id)
)


@dataclass(frozen=True)
class Entrant:
    """A user with their team. Someone without a team is their only member."""

    user_id: int
    team_id: int | None
    team_name: str | None
    # Each member's name, by their id.
    members: dict[int, str]
    # The ids of the members who organise the challenge.
    organisers: list[int]

    def require_no_organiser(self) -> None:
        """Keeps those who can see the scores on single test videos from competing."""
        if self.user_id in self.organisers:
            raise Forbidden(
                "Organisers do not compete in their own challenge. To list a system beside the "
                "entries, add it as a baseline under Phases and results."
            )
        if names := ", ".join(self.members[each] for each in self.organisers):
            raise Forbidden(
                f"{names} now organises this challenge, so the team cannot compete. Ask an "
                "organiser to take them out of the team."
            )


class Spent(NamedTuple):
    """A submission that counts against an entrant."""

    id: int
    sender_id: int
    digest: str
    received_at: datetime
    choice: Choice | None
    # Whether a granted attempt paid for it, and not one of the phase's own.
    is_granted: bool
    # The ids of the users who were charged for it, and of those among them who may see it.
    payers: set[int]
    readers: set[int]


class Granted(NamedTuple):
    id: int
    ends_at: datetime | None


def entrant_of(db: Db, user_id: int, challenge_id: int, joining: int | None = None) -> Entrant:
    """Finds a user's team or, with `joining`, the team of that id with the user in it."""
    sought = {"user": user_id, "challenge": challenge_id, "joining": joining}
    rows = db.connection().execute(_PEOPLE, sought).all()
    _, _, _, team_id, team_name = rows[0]
    members = {member: name for member, name, *_ in rows}
    organisers = [member for member, _, is_organiser, *_ in rows if is_organiser]
    return Entrant(user_id, team_id, team_name, members, organisers)


def spent_in(db: Db, entrant: Entrant, round_: Round) -> list[Spent]:
    """Lists the submissions that any member was charged for, and the team's own entries."""
    spent: dict[int, Spent] = {}
    rows = db.connection().execute(_SPENT, _place(entrant, round_))
    for id_, sender_id, digest, sent_at, choice, is_granted, payer, is_readable in rows:
        if id_ not in spent:
            spent[id_] = Spent(id_, sender_id, digest, sent_at, choice, is_granted, set(), set())
        spent[id_].payers.add(payer)
        if is_readable:
            spent[id_].readers.add(payer)
    return list(spent.values())


def unspent_grants(db: Db, entrant: Entrant, round_: Round, at: datetime) -> list[Granted]:
    """Lists the members' grants that are neither spent nor over, the first to end first."""
    rows = db.connection().execute(_UNSPENT_GRANTS, _place(entrant, round_))
    return [Granted(id_, ends_at) for id_, ends_at in rows if not ends_at or at < ends_at]


def _place(entrant: Entrant, round_: Round) -> dict[str, int | None]:
    return {"user": entrant.user_id, "team": entrant.team_id, "round": round_.id}
