"""Teams share their attempts. Nothing here ever gives one back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import delete, func, select

from app.accounts.models import User, user_by_email
from app.audit.log import record
from app.catalogue.rounds import rounds_of
from app.challenges.models import Challenge, Round
from app.core.actor import COMMAND_LINE, Actor
from app.core.errors import Conflict, Invalid, NotFound
from app.core.site import Db
from app.core.throttle import Throttle
from app.eula.gate import require_approval, require_reader
from app.mail.outbox import queue
from app.submissions.models import Submission
from app.submissions.pooling import pool, unpool
from app.teams.models import Invitation, Membership, Team

_INVITATIONS = Throttle("invitations", limit=20, minutes=60)


@dataclass(frozen=True)
class Invite:
    id: int
    team: str
    email: str
    # Attempts that the team has spent in phases still running; a joiner is charged for them.
    attempts_spent: int


@dataclass(frozen=True)
class TeamState:
    name: str | None
    members: list[str]
    is_fixed: bool
    sent: list[Invite]
    received: list[Invite]


def team_state(db: Db, actor: Actor, challenge: Challenge) -> TeamState:
    require_reader(db, actor, challenge)
    team, running = _team_of(db, actor, challenge), _running(db, actor, challenge)
    spent = select(func.count()).where(
        Submission.team_id == Team.id, Submission.round_id.in_(_round_ids(running))
    )
    invites = (
        select(Invitation.id, Team.name, Invitation.email, spent.scalar_subquery())
        .join(Team, Team.id == Invitation.team_id)
        .where(Team.challenge_id == challenge.id)
        .order_by(Invitation.id)
    )
    received = [Invite(*row) for row in db.execute(invites.where(Invitation.email == actor.email))]
    if not team:
        return TeamState(None, [], False, [], received)
    names = select(User.name).join(Membership).where(Membership.team_id == team.id)
    sent = [Invite(*row) for row in db.execute(invites.where(Team.id == team.id))]
    members = list(db.scalars(names.order_by(Membership.id)))
    return TeamState(team.name, members, _is_fixed(db, team, running), sent, received)


def create_team(db: Db, actor: Actor, challenge: Challenge, name: str) -> None:
    with db.writing():
        taken = select(Team.id).filter_by(challenge_id=challenge.id)
        if db.scalar(taken.where(func.lower(Team.name) == name.lower())):
            raise Invalid("Another team has this name.", "name")
        _join(db, actor, challenge, db.insert(Team(challenge_id=challenge.id, name=name)))


def invite(db: Db, actor: Actor, challenge: Challenge, email: str) -> None:
    _INVITATIONS.count(db, actor.user_id)
    with db.writing():
        team = _changeable_team(db, actor, challenge)
        if db.scalar(select(Invitation.id).filter_by(team_id=team.id, email=email)):
            return
        db.add(Invitation(team_id=team.id, email=email))
        if (user := user_by_email(db, email)) and user.is_active:
            body = f"{actor.name} invites you to the team “{team.name}”. Answer here:"
            queue(
                db, email, f"{challenge.name}: team invitation", body, f"/c/{challenge.slug}/team"
            )


def accept(db: Db, actor: Actor, challenge: Challenge, invitation_id: int) -> None:
    with db.writing():
        invitation = db.find(Invitation, invitation_id)
        team = db.find(Team, invitation.team_id)
        if invitation.email != actor.email or team.challenge_id != challenge.id:
            raise NotFound
        db.delete(invitation)
        members = select(User.email).join(Membership).where(Membership.team_id == team.id)
        body = f"{actor.name} has joined “{team.name}”. Attempts they had spent now count for all."
        for address in db.scalars(members).all():
            subject = f"{challenge.name}: new team member"
            queue(db, address, subject, body, f"/c/{challenge.slug}/dashboard")
        _join(db, actor, challenge, team)


def drop_invitation(db: Db, actor: Actor, challenge: Challenge, invitation_id: int) -> None:
    """Declined by the invited, or taken back by the team."""
    with db.writing():
        state = team_state(db, actor, challenge)
        if invitation_id not in [each.id for each in state.sent + state.received]:
            raise NotFound
        db.delete(db.find(Invitation, invitation_id))


def leave(db: Db, actor: Actor, challenge: Challenge) -> None:
    with db.writing():
        _take_out(db, actor, _changeable_team(db, actor, challenge), actor.user_id)


def teams_of(db: Db, user_id: int) -> Sequence[Team]:
    return db.scalars(select(Team).join(Membership).where(Membership.user_id == user_id)).all()


def remove_member(db: Db, actor: Actor, team_id: int, user_id: int) -> None:
    """Also from a team whose members are fixed, as they are for good in an open-ended phase."""
    if user_id != actor.id:
        actor.require_organiser(db.find(Team, team_id).challenge_id)
    with db.writing():
        if (team := db.find(Team, team_id)) not in teams_of(db, db.find(User, user_id).id):
            raise NotFound("This account is not in that team.")
        _take_out(db, actor, team, user_id)


def pool_reopened(db: Db, actor: Actor, challenge: Challenge) -> None:
    """Joining leaves closed phases alone, so one that opens again has to catch up."""
    running = _running(db, actor, challenge)
    for team in db.scalars(select(Team).filter_by(challenge_id=challenge.id)).all():
        for round_ in running:
            # A team over the limit cannot submit, and its entries keep their own places.
            with suppress(Conflict):
                pool(db, round_, team.id, _member_ids(db, team))


def _take_out(db: Db, actor: Actor, team: Team, user_id: int) -> None:
    db.execute(delete(Membership).filter_by(user_id=user_id, team_id=team.id))
    staying, challenge = _member_ids(db, team), db.find(Challenge, team.challenge_id)
    running = _round_ids(_running(db, COMMAND_LINE, challenge))
    unpool(db, team, user_id, staying, running)
    if not staying:
        db.execute(delete(Invitation).filter_by(team_id=team.id))
        if not db.scalar(select(Submission.id).filter_by(team_id=team.id)):
            db.delete(team)
    record(db, actor, "team.left", f"team {team.id}", user_id=user_id, challenge_id=challenge.id)


def _join(db: Db, actor: Actor, challenge: Challenge, team: Team) -> None:
    require_approval(db, actor, challenge)
    running = _running(db, actor, challenge)
    if _team_of(db, actor, challenge):
        raise Conflict("You are in a team already. Leave it first.")
    _require_not_fixed(db, team, running)
    db.insert(Membership(user_id=actor.user_id, challenge_id=challenge.id, team_id=team.id))
    for round_ in running:
        pool(db, round_, team.id, _member_ids(db, team))
    record(db, actor, "team.joined", f"team {team.id}", challenge_id=challenge.id)


def _running(db: Db, actor: Actor, challenge: Challenge) -> list[Round]:
    return [r for r in rounds_of(db, actor, challenge.slug) if not r.phase.has_closed(db.now)]


def _round_ids(rounds: list[Round]) -> list[int]:
    return [round_.id for round_ in rounds]


def _team_of(db: Db, actor: Actor, challenge: Challenge) -> Team | None:
    own = select(Team).join(Membership).where(Membership.user_id == actor.user_id)
    return db.scalar(own.where(Team.challenge_id == challenge.id))


def _member_ids(db: Db, team: Team) -> list[int]:
    return list(db.scalars(select(Membership.user_id).filter_by(team_id=team.id)))


def _changeable_team(db: Db, actor: Actor, challenge: Challenge) -> Team:
    require_approval(db, actor, challenge)
    if not (team := _team_of(db, actor, challenge)):
        raise Conflict("You are not in a team.")
    _require_not_fixed(db, team, _running(db, actor, challenge))
    return team


def _is_fixed(db: Db, team: Team, running: list[Round]) -> bool:
    entries = select(Submission.id).filter_by(team_id=team.id, made_by_team=True)
    return bool(db.scalar(entries.where(Submission.round_id.in_(_round_ids(running)))))


def _require_not_fixed(db: Db, team: Team, running: list[Round]) -> None:
    if _is_fixed(db, team, running):
        raise Conflict("This team has submitted, so its members are fixed until the phase closes.")
