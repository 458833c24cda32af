"""Who is in a team, and whether that can still change."""

from collections.abc import Sequence

from sqlalchemy import select

from app.challenges.rounds import rounds_of
from app.core.actor import COMMAND_LINE, Actor
from app.core.site import Db
from app.models.challenges import Challenge, Round
from app.models.submissions import Submission
from app.models.teams import Membership, Team
from app.submissions.attempts import quota_of


def team_of(db: Db, actor: Actor, challenge: Challenge) -> Team | None:
    own = select(Team).join(Membership).where(Membership.user_id == actor.user_id)
    return db.scalar(own.where(Team.challenge_id == challenge.id))


def member_ids(db: Db, team_id: int) -> list[int]:
    members = select(Membership.user_id).filter_by(team_id=team_id)
    return list(db.scalars(members.order_by(Membership.id)))


def running_rounds(db: Db, challenge: Challenge, people: Sequence[int]) -> list[Round]:
    """Lists the rounds that have not closed, or that one of these people has an extension in."""
    return [
        round_
        for round_ in rounds_of(db, COMMAND_LINE, challenge.slug)
        if not round_.phase.has_closed(db.now)
        or any(quota_of(db, person, round_).is_extended for person in people)
    ]


def has_submitted(db: Db, team: Team, rounds: Sequence[Round]) -> bool:
    entries = select(Submission.id).filter_by(team_id=team.id, made_by_team=True)
    return bool(db.scalar(entries.where(Submission.round_id.in_([each.id for each in rounds]))))
