"""Lists what goes into the download: two tables, and the files that they name."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sqlalchemy import select

from app.challenges.rounds import rounds_of
from app.core.actor import Actor
from app.core.files import StoredFile
from app.core.formats import csv_table
from app.core.site import Db
from app.eula.gate import latest_state_of_user
from app.labels.evaluations import evaluations_in
from app.leaderboard.board import get_board
from app.models.accounts import User
from app.models.challenges import Challenge, Round
from app.models.labels import Evaluation
from app.models.papers import Paper
from app.models.submissions import Attempt, Submission
from app.models.teams import Membership, Team
from app.papers.ownership import counts_for
from app.papers.papers import all_papers
from app.submissions.listing import ENTRANT_NAME, PRIVATE_SCORE
from app.submissions.owners import OWNERS

Scope = Literal["ranked", "all"]
Cells = dict[str, object]

_ENDING = re.compile(r"\.(zip|tar|tar\.gz|tgz|csv|tsv|txt|dat|json|npy|npz)$")
_RESULT = ("phase", "track", "rank", "score", "method", "paper_url", "code_url", "predictions")
_PERSON = ("name", "email", "team", "institution", "country", "eula", "paper_title", "paper")
_RECEIPT = (
    "sent_by",
    "attempt",
    "status",
    "received_at",
    "description",
    "training_data",
    "sha256",
    "is_code_checked",
)


@dataclass(frozen=True)
class Member:
    """A file in the zip. Without a key, it is written anew from a submission's predictions."""

    path: str
    key: str | None
    submission_id: int = 0


@dataclass(frozen=True)
class Contents:
    tables: dict[str, bytes]
    files: list[Member]


def contents_of(db: Db, actor: Actor, challenge: Challenge, scope: Scope) -> Contents:
    actor.require_organiser(challenge.id)
    submissions: list[Cells] = []
    files: list[Member] = []
    results: defaultdict[int, list[Cells]] = defaultdict(list)
    for round_ in rounds_of(db, actor, challenge.slug):
        board = get_board(db, actor, round_, round_.parts[-1])
        ranks = {each.submission_id: each.rank for each in board.entries}
        ranked: dict[int, Cells] = {}
        for row in _submissions(db, round_):
            rank = ranks.get(row.id)
            if rank or scope == "all":
                files.append(Member(_path_of(round_, row), row.key, row.id))
                place = {"phase": round_.phase.slug, "track": round_.track.slug, "rank": rank}
                submissions.append({**row._mapping, **place, "predictions": files[-1].path})
            if rank:
                ranked[row.id] = submissions[-1]
        for user_id, submission_id in db.execute(OWNERS.where(Attempt.round_id == round_.id)):
            if submission_id in ranked:
                results[user_id].append(ranked[submission_id])
    participants: list[Cells] = []
    papers = {
        each.id: Member(_paper_path(each), each.key) for each in db.execute(all_papers(challenge))
    }
    files += papers.values()
    for person in _people(db, challenge):
        paper = papers[person.paper_id].path if person.paper_id in papers else ""
        for result in results[person.id] or [{}]:
            # They may have left the team since, or joined another.
            team = result.get("team", person.team)
            participants.append({**result, **person._mapping, "team": team, "paper": paper})
    parts = ("public_score", "choice") if any("public_score" in row for row in submissions) else ()
    tables = {
        "participants.csv": _table((*_PERSON, *_RESULT), participants),
        "submissions.csv": _table(("id", "entrant", *_RESULT, *_RECEIPT, *parts), submissions),
    }
    return Contents(tables, files)


def _submissions(db: Db, round_: Round) -> Sequence[Any]:
    columns = ("id", "method", "paper_url", "code_url", "file_name", *_RECEIPT)
    scores: list[Any] = [Evaluation.score]
    if round_.private_part_id:
        scores = [PRIVATE_SCORE.label("score"), Evaluation.score.label("public_score")]
    return db.execute(
        evaluations_in(round_, *(getattr(Submission, name) for name in columns))
        .add_columns(ENTRANT_NAME.label("entrant"), Team.name.label("team"))
        .add_columns(*scores, Submission.choice, StoredFile.key)
        .join(User, User.id == Submission.user_id)
        .outerjoin(Team, Team.id == Submission.team_id)
        .outerjoin(StoredFile, StoredFile.id == Submission.file_id)
        .where(~Submission.is_reference)
        .order_by(Submission.id)
    ).all()


def _people(db: Db, challenge: Challenge) -> Sequence[Any]:
    """Lists everyone who has handed in the EULA and still has an account."""
    eula = latest_state_of_user(challenge)
    joined = select(Team.name).join(Membership).where(Team.challenge_id == challenge.id)
    team = joined.where(Membership.user_id == User.id).scalar_subquery()
    return db.execute(
        select(User.id, User.name, User.email, User.institution, User.country)
        .add_columns(eula.label("eula"), team.label("team"))
        .add_columns(Paper.id.label("paper_id"), Paper.title.label("paper_title"))
        .select_from(User)
        .outerjoin(Paper, counts_for(User.id, challenge.id))
        .where(eula.is_not(None), User.deleted_at.is_(None))
        .order_by(User.id)
    ).all()


def _paper_path(paper: Any) -> str:
    folder = "papers/before-joining-a-team" if paper.is_superseded else "papers"
    return f"{folder}/{paper.id}-{_safe(paper.team or paper.name)}.pdf"


def _path_of(round_: Round, row: Any) -> str:
    found = _ENDING.search(row.file_name.lower() if row.key else ".zip")
    name = f"{row.id}-{_safe(row.entrant)}{found[0] if found else ''}"
    return f"predictions/{round_.phase.slug}-{round_.track.slug}/{name}"


def _safe(name: str) -> str:
    """Keeps letters and digits, which every file system takes."""
    return "-".join(re.findall(r"\w+", name))[:40] or "unnamed"


def _table(header: Sequence[str], rows: list[Cells]) -> bytes:
    return csv_table(header, ([row.get(name) for name in header] for row in rows))
