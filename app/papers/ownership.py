"""Whose paper counts. A team has one, and so has each person outside a team."""

from sqlalchemy import ColumnElement, SQLColumnExpression, select

from app.core.files import erase
from app.core.site import Db
from app.models.papers import Paper
from app.models.teams import Membership, Team


def counts_for(user_id: SQLColumnExpression[int] | int, challenge_id: int) -> ColumnElement[bool]:
    """Returns a condition that picks the paper of the user's team or, without one, their own."""
    joined = select(Membership.team_id).filter_by(user_id=user_id, challenge_id=challenge_id)
    team_id = joined.correlate_except(Membership).scalar_subquery()
    is_own = team_id.is_(None) & Paper.team_id.is_(None) & (Paper.user_id == user_id)
    return (Paper.challenge_id == challenge_id) & (is_own | (Paper.team_id == team_id))


def bring_along(db: Db, team: Team, user_id: int) -> None:
    """Makes a new member's paper the team's, unless that has one. Then it stays their own."""
    if (own := _personal(db, team, user_id)) and not _of_team(db, team):
        own.team_id = team.id


def hand_back(db: Db, team: Team, user_id: int) -> None:
    """Leaves the team's paper to its last member, in place of one from before they joined."""
    if paper := _of_team(db, team):
        if earlier := _personal(db, team, user_id):
            db.delete(earlier)
            erase(db, earlier.file_id)
        paper.team_id, paper.user_id = None, user_id
        db.flush()


def _of_team(db: Db, team: Team) -> Paper | None:
    return db.scalar(select(Paper).filter_by(team_id=team.id))


def _personal(db: Db, team: Team, user_id: int) -> Paper | None:
    whose = {"user_id": user_id, "challenge_id": team.challenge_id, "team_id": None}
    return db.scalar(select(Paper).filter_by(**whose))
