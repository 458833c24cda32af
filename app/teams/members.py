"""Who is in a team, and whether that can still change."""

from collections.abc import Sequence

from sqlalchemy import select

from app.core.actor import Actor
from app.core.site import Db
from app.models.challenges import Challenge
from app.models.submissions import Submission
from app.models.teams import Membership, Team
from app.submissions.standing import Standing


def team_of(db: Db, actor: Actor, challenge: Challenge) -> Team | None:
    own = select(Team).join(Membership).where(Membership.user_id == actor.user_id)
    return db.scalar(own.where(Team.challenge_id == challenge.id))


def member_ids(db: Db, team_id: int) -> list[int]:
    members = select(Membership.user_id).filter_by(team_id=team_id)
    return list(db.scalars(members.order_by(Membership.id)))


def limiting(running: Sequence[Standing]) -> list[Standing]:
    """Picks the rounds whose team size holds now: those that have opened, or else the next."""
    opened = [each for each in running if each.state != "upcoming"]
    return opened or [each for each in running if each.round.phase is running[0].round.phase]


def is_fixed(db: Db, team: Team, running: Sequence[Standing]) -> bool:
    """Tells whether nobody may leave, since each leaver would take the team's attempts along.

    That is so once the team has submitted in a running round, unless it is only ever one person.
    """
    joint = select(Submission.id).filter_by(team_id=team.id, made_by_team=True)
    made = set(db.scalars(joint))
    return any(
        len(spent.payers | standing.entrant.members.keys()) > 1
        for standing in running
        for spent in standing.spent
        if spent.id in made
    )
