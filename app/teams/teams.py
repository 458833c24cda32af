"""Forms, joins and leaves teams. Members share their attempts, and none is ever given back."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, func, select, update

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid, NotFound
from app.core.site import Db
from app.eula.gate import require_approval, require_reader
from app.mail.outbox import queue
from app.models.accounts import User
from app.models.challenges import Challenge
from app.models.submissions import Submission
from app.models.teams import Invitation, Membership, Team
from app.papers.ownership import bring_along, hand_back
from app.submissions.confirming import require_as_shown
from app.submissions.pooling import pool_within_limit, pooling_refusal, unpool
from app.submissions.standing import Standing, running_standings
from app.teams.invitations import Invite, as_received, received_by, require_may_join, sent_by
from app.teams.members import is_fixed, limiting, member_ids, team_of


@dataclass(frozen=True)
class TeamState:
    """`is_fixed` means that nobody can leave. `size_limit` is null if there is none now.

    `later_limits` has the team sizes of the phases to come that allow fewer, by their names.
    """

    name: str | None
    members: list[str]
    is_fixed: bool
    size_limit: int | None
    sent: list[Invite]
    received: list[Invite]
    later_limits: dict[str, int]


def team_state(db: Db, actor: Actor, challenge: Challenge) -> TeamState:
    require_reader(db, actor, challenge)
    team, running = team_of(db, actor, challenge), running_standings(db, actor, challenge)
    sizes = [each.round.phase.team_size for each in limiting(running)]
    limit = min(filter(None, sizes), default=None)
    later = {
        phase.name: phase.team_size
        for phase in (each.round.phase for each in running)
        if phase.team_size and (not limit or phase.team_size < limit)
    }
    received = received_by(db, actor, challenge)
    if not team:
        return TeamState(None, [], False, limit, [], received, later)
    names = select(User.name).join(Membership).where(Membership.team_id == team.id)
    members = list(db.scalars(names.order_by(Membership.id)))
    fixed, sent = is_fixed(db, team, running), sent_by(db, team, running)
    return TeamState(team.name, members, fixed, limit, sent, received, later)


def create_team(db: Db, actor: Actor, challenge: Challenge, name: str) -> None:
    with db.writing():
        _require_free(db, challenge, name)
        _join(db, actor, challenge, db.insert(Team(challenge_id=challenge.id, name=name)))


def rename_team(db: Db, actor: Actor, challenge: Challenge, name: str) -> None:
    """Renames the actor's team. Final rankings keep the name that it had."""
    with db.writing():
        team = _own_team(db, actor, challenge)
        if name.lower() != team.name.lower():
            _require_free(db, challenge, name)
        team.name = name
        record(db, actor, "team.renamed", f"team {team.id}", challenge_id=challenge.id)


def accept(db: Db, actor: Actor, challenge: Challenge, invitation_id: int, shown: str = "") -> None:
    """Joins the team. It asks first if that no longer means what the actor was shown."""
    with db.writing():
        invitation = db.find(Invitation, invitation_id)
        team = db.find(Team, invitation.team_id)
        if invitation.email != actor.email or team.challenge_id != challenge.id:
            raise NotFound
        invite = as_received(db, actor, challenge, invitation, team)
        if not invite.obstacle:
            require_as_shown(actor, invite.consequences, shown)
        members = select(User.email).join(Membership).where(Membership.team_id == team.id)
        body = f"{actor.name} has joined “{team.name}”. Attempts they had spent now count for all."
        if invite.notice:
            # It names nobody else, since a waiting message is erased only with the joiner.
            body += (
                " A member has seen the full analysis on a test set, so the team's new "
                "submissions on that set are listed without a rank."
            )
        for address in db.scalars(members).all():
            subject = f"{challenge.name}: new team member"
            queue(db, address, subject, body, f"/c/{challenge.slug}/dashboard", about=actor.id)
        _join(db, actor, challenge, team, invitation)
        db.delete(invitation)


def leave(db: Db, actor: Actor, challenge: Challenge) -> None:
    """Leaves the team, unless it is fixed. A team of one hands its running entries back."""
    with db.writing():
        team, running = _own_team(db, actor, challenge), running_standings(db, actor, challenge)
        if is_fixed(db, team, running):
            raise Conflict("This team has submitted, so nobody can leave until the phase closes.")
        entries = update(Submission).where(Submission.round_id.in_(_round_ids(running)))
        db.execute(entries.filter_by(team_id=team.id).values(made_by_team=False))
        _take_out(db, actor, team, actor.user_id)


def teams_of(db: Db, user_id: int) -> Sequence[Team]:
    return db.scalars(select(Team).join(Membership).where(Membership.user_id == user_id)).all()


def remove_member(db: Db, actor: Actor, challenge: Challenge, team_id: int, user_id: int) -> None:
    """Takes someone out of a team, even of one that nobody can leave."""
    actor.require_organiser(challenge.id)
    with db.writing():
        team = db.find(Team, team_id)
        if team.challenge_id != challenge.id or user_id not in member_ids(db, team.id):
            raise NotFound("This account is not in that team.")
        _take_out(db, actor, team, user_id)


def end_memberships(db: Db, actor: Actor, user: User) -> list[int]:
    """Takes an account that is being deleted out of all its teams, and returns their ids."""
    teams = {team.id: team for team in teams_of(db, user.id)}
    for team in teams.values():
        _take_out(db, actor, team, user.id)
    return list(teams)


def pool_reopened(db: Db, actor: Actor, challenge: Challenge) -> None:
    """Pools each team's attempts in a phase that opens again, as joining skips closed phases."""
    actor.require_organiser(challenge.id)
    teams = select(func.min(Membership.user_id)).filter_by(challenge_id=challenge.id)
    for member in db.scalars(teams.group_by(Membership.team_id)).all():
        for standing in running_standings(db, Actor(member), challenge):
            # A team over the limit has no attempt left, and its entries keep their own places.
            if not pooling_refusal(standing):
                pool_within_limit(db, standing)


def _own_team(db: Db, actor: Actor, challenge: Challenge) -> Team:
    require_approval(db, actor, challenge)
    if not (team := team_of(db, actor, challenge)):
        raise Conflict("You are not in a team.")
    return team


def _require_free(db: Db, challenge: Challenge, name: str) -> None:
    taken = select(Team.id).filter_by(challenge_id=challenge.id)
    if db.scalar(taken.where(func.lower(Team.name) == name.lower())):
        raise Invalid("Another team has this name.", "name")


def _round_ids(standings: list[Standing]) -> list[int]:
    return [each.round.id for each in standings]


def _take_out(db: Db, actor: Actor, team: Team, user_id: int) -> None:
    challenge = db.find(Challenge, team.challenge_id)
    running = _round_ids(running_standings(db, Actor(user_id), challenge))
    db.execute(delete(Membership).filter_by(user_id=user_id, team_id=team.id))
    staying = member_ids(db, team.id)
    unpool(db, team, user_id, staying, running)
    if not staying:
        hand_back(db, team, user_id)
        db.execute(delete(Invitation).filter_by(team_id=team.id))
        if not db.scalar(select(Submission.id).filter_by(team_id=team.id)):
            db.delete(team)
    record(db, actor, "team.left", f"team {team.id}", user_id=user_id, challenge_id=challenge.id)


def _join(
    db: Db, actor: Actor, challenge: Challenge, team: Team, invitation: Invitation | None = None
) -> None:
    require_approval(db, actor, challenge)
    joined = running_standings(db, actor, challenge, joining=team.id)
    require_may_join(db, actor, challenge, team, invitation, joined)
    db.insert(Membership(user_id=actor.user_id, challenge_id=challenge.id, team_id=team.id))
    bring_along(db, team, actor.user_id)
    for standing in joined:
        pool_within_limit(db, standing)
    record(db, actor, "team.joined", f"team {team.id}", challenge_id=challenge.id)
