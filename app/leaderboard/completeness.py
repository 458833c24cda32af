"""Tells organisers what each ranked entry lacks of the things that its phase requires."""

from dataclasses import dataclass

from sqlalchemy import exists, select

from app.core.site import Db
from app.leaderboard.entries import Board, Entry
from app.models.challenges import Round
from app.models.papers import Paper
from app.models.submissions import Submission
from app.models.teams import Membership
from app.papers.ownership import counts_for
from app.papers.requirements import missing_from, required_by


@dataclass(frozen=True)
class Completeness:
    entry: Entry
    missing: list[str]


def completeness_of(db: Db, round_: Round, board: Board) -> list[Completeness]:
    """Lists the ranked entries, best first, or none if the phase requires nothing."""
    if not required_by(round_.phase):
        return []
    # A team without members has left its paper to the last of them.
    has_members = exists().where(Membership.team_id == Submission.team_id).correlate(Submission)
    of_sender = ~has_members & counts_for(Submission.user_id, round_.challenge.id)
    has_paper = exists().where((Paper.team_id == Submission.team_id) | of_sender)
    details = (Submission.description, Submission.code_url, Submission.paper_url)
    query = select(Submission.id, *details, has_paper.label("has_paper"))
    rows = {row.id: row for row in db.execute(query.where(Submission.round_id == round_.id))}
    ranked = [(entry, rows[entry.submission_id]) for entry in board.ranked]
    return [
        Completeness(entry, missing_from(row, round_.phase, row.has_paper)) for entry, row in ranked
    ]
