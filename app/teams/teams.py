"""Forms, joins and leaves teams. Members share their attempts, and none is ever given back."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import delete, func, select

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
from app.submissions.eligibility import joining_notice
from app.submissions.pooling import pool, unpool
from app.teams.invitations import Invite, costs_of_joining, received_by, require_may_join, sent_by
from app.teams.members import has_submitted, member_ids, running_rounds, team_of


@dataclass(frozen=True)
class TeamState:
    """`is_fixed` means that nobody can leave. `size_limit` is null if there is none."""

    name: str | None
    members: list[str]
    is_fixed: bool
    size_limit: int | None
    sent: list[Invite]
    received: list[Invite]


def team_state(db: Db, actor: Actor, challenge: Challenge) -> TeamState:
    require_reader(db, actor, challenge)
    team, running = team_of(db, actor, challenge), running_rounds(db, challenge, [actor.user_id])
    limit = min((each.phase.team_size for each in running if each.phase.team_size), default=None)
    received = received_by(db, actor, challenge)
    if not team:
        return TeamState(None, [], False, limit, [], received)
    names = select(User.name).join(Membership).where(Membership.team_id == team.id)
    members = list(db.scalars(names.order_by(Membership.id)))
    is_fixed = has_submitted(db, team, running)
    return TeamState(team.name, members, is_fixed, limit, sent_by(db, challenge, team), received)


def create_team(db: Db, actor: Actor, challenge: Challenge, name: str) -> None:
    with db.writing():
        taken = select(Team.id).filter_by(challenge_id=challenge.id)
        if db.scalar(taken.where(func.lower(Team.name) == name.lower())):
            raise Invalid("Another team has this name.", "name")
        _join(db, actor, challenge, db.insert(Team(challenge_id=challenge.id, name=name)))


def accept(
    db: Db, actor: Actor, challenge: Challenge, invitation_id: int, shown_cost: int | None = None
) -> None:
    """Joins the team. It asks first if that now costs more attempts than the actor was shown."""
    with db.writing():
        invitation = db.find(Invitation, invitation_id)
        team = db.find(Team, invitation.team_id)
        if invitation.email != actor.email or team.challenge_id != challenge.id:
            raise NotFound
        costs = costs_of_joining(db, challenge, member_ids(db, team.id), actor.user_id)
        cost = sum(each.attempts for each in costs)
        if shown_cost is not None and cost > shown_cost:
            actor.require_confirmed(
                f"The team has spent more attempts since. Joining now costs you {cost}, for good."
            )
        db.delete(invitation)
        members = select(User.email).join(Membership).where(Membership.team_id == team.id)
        body = f"{actor.name} has joined “{team.name}”. Attempts they had spent now count for all."
        if joining_notice(db, challenge, [*member_ids(db, team.id), actor.user_id]):
            # It names nobody else, since a waiting message is erased only with the joiner.
            body += (
                " A member has seen the full analysis on a test set, so the team's new "
                "submissions on that set are listed without a rank."
            )
        for address in db.scalars(members).all():
            subject = f"{challenge.name}: new team member"
            queue(db, address, subject, body, f"/c/{challenge.slug}/dashboard", about=actor.id)
        _join(db, actor, challenge, team)


def leave(db: Db, actor: Actor, challenge: Challenge) -> None:
    """Leaves the team, unless it has submitted: each leaver would take its attempts along."""
    with db.writing():
        require_approval(db, actor, challenge)
        if not (team := team_of(db, actor, challenge)):
            raise Conflict("You are not in a team.")
        if has_submitted(db, team, running_rounds(db, challenge, [actor.user_id])):
            raise Conflict("This team has submitted, so nobody can leave until the phase closes.")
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
    running = running_rounds(db, challenge, [])
    for team in db.scalars(select(Team).filter_by(challenge_id=challenge.id)).all():
        if members := member_ids(db, team.id):
            for round_ in running:
                # A team over the limit cannot submit, and its entries keep their own places.
                with suppress(Conflict):
                    pool(db, round_, team.id, members)


def _take_out(db: Db, actor: Actor, team: Team, user_id: int) -> None:
    challenge = db.find(Challenge, team.challenge_id)
    running = [round_.id for round_ in running_rounds(db, challenge, [user_id])]
    db.execute(delete(Membership).filter_by(user_id=user_id, team_id=team.id))
    staying = member_ids(db, team.id)
    unpool(db, team, user_id, staying, running)
    if not staying:
        db.execute(delete(Invitation).filter_by(team_id=team.id))
        if not db.scalar(select(Submission.id).filter_by(team_id=team.id)):
            db.delete(team)
    record(db, actor, "team.left", f"team {team.id}", user_id=user_id, challenge_id=challenge.id)


def _join(db: Db, actor: Actor, challenge: Challenge, team: Team) -> None:
    require_approval(db, actor, challenge)
    require_may_join(db, actor, challenge, member_ids(db, team.id))
    db.insert(Membership(user_id=actor.user_id, challenge_id=challenge.id, team_id=team.id))
    members = member_ids(db, team.id)
    for round_ in running_rounds(db, challenge, members):
        pool(db, round_, team.id, members)
    record(db, actor, "team.joined", f"team {team.id}", challenge_id=challenge.id)
