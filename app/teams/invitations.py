"""Invites people to a team, and tells them what joining would cost."""

from dataclasses import dataclass, replace

from sqlalchemy import select

import scorer
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound, PortalError
from app.core.site import Db
from app.core.throttle import Throttle
from app.eula.gate import require_approval, require_reader
from app.mail.outbox import queue
from app.models.accounts import user_by_email
from app.models.challenges import Challenge
from app.models.teams import Invitation, Team
from app.submissions.ledger import entrant_of
from app.submissions.pooling import pooling_refusal
from app.submissions.standing import Standing, running_standings, size_refusal
from app.teams.members import limiting, member_ids, team_of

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

    @property
    def consequences(self) -> str:
        """All that joining agrees to."""
        spent = [f"{each.attempts} in {each.track}, {each.phase}" for each in self.costs]
        if not spent:
            return f"Joining costs you no attempt at present. {self.notice}".strip()
        return (
            f"Joining costs you {scorer.counted(self.attempts_spent, 'attempt')}, for good, since "
            f"its members have spent {'; '.join(spent)}. {self.notice}"
        ).strip()


def invite(
    db: Db, actor: Actor, challenge: Challenge, email: str, accept_unranked: bool = False
) -> None:
    """Invites an address. Whoever has seen the full analysis joins only with `accept_unranked`."""
    _INVITATIONS.count(db, actor.user_id)
    with db.writing():
        require_approval(db, actor, challenge)
        if not (team := team_of(db, actor, challenge)):
            raise Conflict("You are not in a team.")
        for standing in limiting(running_standings(db, actor, challenge)):
            if refusal := size_refusal(standing.round, len(standing.entrant.members) + 1):
                raise refusal
        if sent := db.scalar(select(Invitation).filter_by(team_id=team.id, email=email)):
            sent.accepts_unranked = accept_unranked
            return
        db.add(Invitation(team_id=team.id, email=email, accepts_unranked=accept_unranked))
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
    return [
        as_received(db, actor, challenge, invitation, team)
        for invitation, team in db.execute(own).all()
    ]


def as_received(
    db: Db, actor: Actor, challenge: Challenge, invitation: Invitation, team: Team
) -> Invite:
    """Tells the invited what joining would mean, from the standing that they would then have."""
    joined, obstacle = running_standings(db, actor, challenge, joining=team.id), ""
    try:
        require_may_join(db, actor, challenge, team, invitation, joined)
    except PortalError as refusal:
        obstacle = str(refusal)
    notice = " ".join(
        f"In {each.round.track.name}, {each.round.phase.name}, the team's new submissions are "
        f"listed without a rank, because {each.unranked_reason}."
        for each in joined
        if each.unranked
    )
    invite = _invite(invitation, team, _costs(joined, actor.user_id))
    return replace(invite, obstacle=obstacle, notice=notice)


def sent_by(db: Db, team: Team, running: list[Standing]) -> list[Invite]:
    sent = db.scalars(select(Invitation).filter_by(team_id=team.id).order_by(Invitation.id)).all()
    return [_invite(invitation, team, _costs(running, None)) for invitation in sent]


def require_may_join(
    db: Db,
    actor: Actor,
    challenge: Challenge,
    team: Team,
    invitation: Invitation | None,
    joined: list[Standing],
) -> None:
    """Allows any join that keeps the team within the limits of the rounds that still run."""
    if team_of(db, actor, challenge):
        raise Conflict("You are in a team already. Leave it first.")
    entrant_of(db, actor.user_id, challenge.id, team.id).require_no_organiser()
    refusals = [each.size_refusal for each in limiting(joined)]
    if refusal := next(filter(None, [*refusals, *map(pooling_refusal, joined)]), None):
        raise refusal
    if not invitation or invitation.accepts_unranked:
        return
    for standing in joined:
        if {each.user_id for each in standing.unranking_records} == {actor.user_id}:
            raise Conflict(
                f"With you, the team would take no new rank in {standing.round.track.name}, "
                f"{standing.round.phase.name}, because {standing.unranked_reason}. If it wants "
                "you all the same, it must accept that when it invites you again."
            )


def _costs(standings: list[Standing], joiner: int | None) -> list[Cost]:
    """Counts what the members were charged for, in any team, and the joiner was not."""
    return [
        Cost(each.round.track.name, each.round.phase.name, attempts)
        for each in standings
        if (attempts := sum(joiner not in spent.payers for spent in each.spent))
    ]


def _invite(invitation: Invitation, team: Team, costs: list[Cost]) -> Invite:
    attempts = sum(cost.attempts for cost in costs)
    return Invite(invitation.id, team.name, invitation.email, attempts, costs)
