"""Ranks a round's entries."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

import scorer
from app.accounts.models import User
from app.challenges.models import Round
from app.core.site import Db
from app.core.tables import Json
from app.datasets.manifests import manifest_of
from app.labels.feedback import filtered
from app.labels.models import Evaluation
from app.leaderboard.models import QuotedScore
from app.leaderboard.standings import Board, Entrant, Standing
from app.submissions.listing import ENTRANT_NAME
from app.submissions.models import Submission
from app.teams.models import Team

_IDS_PER_QUERY = 5000


class _Row(NamedTuple):
    """Its fields are read several times faster than those of SQLAlchemy's own rows."""

    id: int
    user_id: int
    team_id: int | None
    is_reference: bool
    status: str
    received_at: datetime
    method: str
    paper_url: str
    name: str
    evaluation: int
    score: float


@dataclass(frozen=True, slots=True)
class _Scores:
    shown: Json
    profile: bytes


def build_board(db: Db, round_: Round, label_version: int, by_class: bool) -> Board:
    rows = db.connection().execute(
        select(
            Submission.id,
            Submission.user_id,
            Submission.team_id,
            Submission.is_reference,
            Submission.status,
            Submission.received_at,
            Submission.method,
            Submission.paper_url,
            ENTRANT_NAME,
            Evaluation.id,
            Evaluation.score,
        )
        .join(Evaluation, Evaluation.submission_id == Submission.id)
        .join(User, User.id == Submission.user_id)
        .outerjoin(Team, Team.id == Submission.team_id)
        .where(Submission.round_id == round_.id)
        .where(Evaluation.label_version == label_version)
        .order_by(Submission.received_at, Submission.id)
    )
    in_time_order = list(map(_Row._make, rows.all()))
    ranked = _one_per_entrant(in_time_order, round_.phase.ranking)
    baselines = [row for row in in_time_order if row.is_reference and row.status == "active"]
    scores = _scores_of(db, round_, label_version, [row.evaluation for row in ranked + baselines])
    entries = [_standing(row, scores[row.evaluation], by_class) for row in ranked]
    _rank(entries, [scores[row.evaluation].profile for row in ranked])
    quoted = select(QuotedScore).filter_by(round_id=round_.id)
    references = [_standing(row, scores[row.evaluation], by_class) for row in baselines]
    references += [Standing(None, q.name, q.score) for q in db.scalars(quoted.order_by("id"))]
    references.sort(key=lambda standing: -standing.score)
    signature = manifest_of(db, round_.test_set).signature if round_.loaded_set else ""
    classes, entrants = round_.track.protocol.classes, list(map(_entrant, ranked))
    return Board(classes, label_version, signature, entries, references, entrants)


def _entrant(row: _Row) -> Entrant:
    return row.team_id is None, row.team_id or row.user_id


def _one_per_entrant(in_time_order: Sequence[_Row], ranking: str) -> list[_Row]:
    """Best first, and the earlier first among equals.

    Under "last", a withdrawn last entry does not bring back the one before it, or "last" would
    be "best" for anyone who thought of withdrawing.
    """
    chosen: dict[Entrant, tuple[int, _Row]] = {}
    for place, row in enumerate(in_time_order):
        is_void = row.status == "disqualified" or (row.status, ranking) == ("withdrawn", "best")
        if row.is_reference or is_void:
            continue
        entrant = _entrant(row)
        if ranking == "last" or entrant not in chosen or row.score > chosen[entrant][1].score:
            chosen[entrant] = (place, row)
    in_order = sorted(chosen.values(), key=lambda found: (-found[1].score, found[0]))
    return [row for _, row in in_order if row.status == "active"]


def _scores_of(db: Db, round_: Round, label_version: int, ids: list[int]) -> dict[int, _Scores]:
    """An evaluation never changes, so a new score means reading one, not all of them again."""
    key = (round_.id, label_version)
    known: dict[int, _Scores] = db.site.caches["scores"].get(key, dict)
    new = [id_ for id_ in ids if id_ not in known]
    for start in range(0, len(new), _IDS_PER_QUERY):
        query = select(Evaluation.id, Evaluation.result, Evaluation.profile)
        for id_, result, profile in db.execute(
            query.where(Evaluation.id.in_(new[start : start + _IDS_PER_QUERY]))
        ):
            known[id_] = _Scores(_flattened(filtered(result, "classes") or {}), profile)
    return known


def _flattened(result: Json) -> Json:
    partitions = {
        name: {
            "score": partition["score"],
            "classes": {label: found["score"] for label, found in partition["classes"].items()},
        }
        for name, partition in result["partitions"].items()
    }
    return {"interval": result["interval"], "partitions": partitions}


def _standing(row: _Row, scores: _Scores, by_class: bool) -> Standing:
    return Standing(
        rank=None,
        name=(row.method or "Reference") if row.is_reference else row.name,
        score=row.score,
        interval=scores.shown["interval"],
        method="" if row.is_reference else row.method,
        paper_url=row.paper_url,
        submitted_at=row.received_at,
        submission_id=row.id,
        partitions=scores.shown["partitions"] if by_class else {},
    )


def _rank(entries: list[Standing], profiles: list[bytes]) -> None:
    if not entries:
        return
    matrix = np.frombuffer(b"".join(profiles), "<f4").reshape(len(entries), -1)
    tied = scorer.tied_with_leader([entry.score for entry in entries], matrix)
    for place, entry in enumerate(entries):
        is_level = place > 0 and entry.score == entries[place - 1].score
        entry.rank = entries[place - 1].rank if is_level else place + 1
        entry.tied_with_leader = tied[place]
