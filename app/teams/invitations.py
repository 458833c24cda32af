"""Invites people to a team, and tells them what joining would cost."""

from dataclasses import dataclass, replace

from sqlalchemy import select

from app.core.actor import Actor
from app.core.errors import Conflict, NotFound, PortalError
from app.core.site import Db
from app.core.throttle import Throttle
from app.eula.gate import require_approval, require_reader
from app.mail.outbox import queue
from app.models.accounts import user_by_email
from app.models.challenges import Challenge
from app.models.teams import Invitation, Team
from app.submissions.admission import require_no_organiser, require_team_size
from app.submissions.attempts import quota_of
from app.submissions.eligibility import joining_notice
from app.submissions.pooling import pooled_attempts
from app.teams.members import member_ids, running_rounds, team_of

_INVITATIONS = Throttle("invitations", limit=20, minutes=60)


@dataclass(frozen=True)
class Cost:
    track: str
    phase: str
    attempts: int


@dataclass(frozen=True)
class Invite:
    """`attempts_spent` is what joining would charge, and `costs` says in which tracks.

    `obstacle` says why the invited cannot join just now, and `notice` where the team would
    take no rank. The team sees only the cost for a newcomer, so it learns nothing of the invited.
    """

    id: int
    team: str
    email: str
    attempts_spent: int
    costs: list[Cost]
    obstacle: str = ""
    notice: str = ""


def invite(db: Db, actor: Actor, challenge: Challenge, email: str) -> None:
    _INVITATIONS.count(db, actor.user_id)
    with db.writing():
        require_approval(db, actor, challenge)
        if not (team := team_of(db, actor, challenge)):
            raise Conflict("You are not in a team.")
        members = member_ids(db, team.id)
        for round_ in running_rounds(db, challenge, members):
            require_team_size(round_, len(members) + 1)
        if db.scalar(select(Invitation.id).filter_by(team_id=team.id, email=email)):
            return
        db.add(Invitation(team_id=team.id, email=email))
        if (user := user_by_email(db, email)) and user.is_active:
            subject = f"{challenge.name}: team invitation"
            body = f"{actor.name} invites you to the team “{team.name}”. Answer here:"
            queue(db, email, subject, body, f"/c/{challenge.slug}/team", about=actor.id)


def drop_invitation(db: Db, actor: Actor, challenge: Challenge, invitation_id: int) -> None:
    """Deletes an invitation that the invited declines, or that the team takes back."""
    with db.writing():
        require_reader(db, actor, challenge)
        invitation = db.find(Invitation, invitation_id)
        team = db.find(Team, invitation.team_id)
        is_party = invitation.email == actor.email or actor.id in member_ids(db, team.id)
        if team.challenge_id != challenge.id or not is_party:
            raise NotFound
        db.delete(invitation)


def received_by(db: Db, actor: Actor, challenge: Challenge) -> list[Invite]:
    invitations = select(Invitation, Team).join(Team).where(Team.challenge_id == challenge.id)
    own = invitations.where(Invitation.email == actor.email).order_by(Invitation.id)
    invites = []
    for invitation, team in db.execute(own).all():
        members, obstacle = member_ids(db, team.id), ""
        try:
            require_may_join(db, actor, challenge, members)
        except PortalError as refusal:
            obstacle = str(refusal)
        costs = costs_of_joining(db, challenge, members, actor.user_id)
        notice = joining_notice(db, challenge, [*members, actor.user_id])
        invites.append(replace(_invite(invitation, team, costs), obstacle=obstacle, notice=notice))
    return invites


def sent_by(db: Db, challenge: Challenge, team: Team) -> list[Invite]:
    sent = db.scalars(select(Invitation).filter_by(team_id=team.id).order_by(Invitation.id)).all()
    costs = costs_of_joining(db, challenge, member_ids(db, team.id), None) if sent else []
    return [_invite(invitation, team, costs) for invitation in sent]


def require_may_join(db: Db, actor: Actor, challenge: Challenge, members: list[int]) -> None:
    """Allows any join that keeps the team within the limits of the rounds that still run."""
    if team_of(db, actor, challenge):
        raise Conflict("You are in a team already. Leave it first.")
    people = [*members, actor.user_id]
    require_no_organiser(db, actor, challenge, people)
    for round_ in running_rounds(db, challenge, people):
        require_team_size(round_, len(people))
        pooled_attempts(round_, [quota_of(db, person, round_) for person in people])


def costs_of_joining(
    db: Db, challenge: Challenge, members: list[int], joiner: int | None
) -> list[Cost]:
    """Counts what the members were charged for, in any team, and the joiner was not."""
    costs = []
    for round_ in running_rounds(db, challenge, [*members, joiner] if joiner else members):
        spent = {id_ for member in members for id_ in quota_of(db, member, round_).spent}
        if joiner:
            spent -= set(quota_of(db, joiner, round_).spent)
        if spent:
            costs.append(Cost(round_.track.name, round_.phase.name, len(spent)))
    return costs


def _invite(invitation: Invitation, team: Team, costs: list[Cost]) -> Invite:
    attempts = sum(cost.attempts for cost in costs)
    return Invite(invitation.id, team.name, invitation.email, attempts, costs)
