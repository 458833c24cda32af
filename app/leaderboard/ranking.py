"""Ranks a round's entries."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import select

import scorer
from app.core.site import Db
from app.datasets.manifests import manifest_of
from app.labels.evaluations import evaluations_in
from app.labels.scoring import signature_on
from app.leaderboard.entries import Board, Entrant, Entry, View, sort_key
from app.leaderboard.evaluations import EvaluationGone, Evaluations
from app.leaderboard.institutions import institutions_in
from app.models.accounts import User
from app.models.challenges import Part, Ranking, Round
from app.models.labels import Evaluation
from app.models.leaderboard import QuotedScore
from app.models.submissions import Submission, Unranked
from app.models.teams import Team
from app.submissions.listing import ENTRANT_NAME
from app.submissions.owners import entered_by_organisers

_COLUMNS = (
    Submission.id,
    Submission.user_id,
    Submission.team_id,
    Submission.is_reference,
    Submission.status,
    Submission.unranked,
    Submission.method,
    Submission.paper_url,
    Submission.code_url,
    Submission.is_code_checked,
    ENTRANT_NAME,
    Evaluation.id,
    Evaluation.score,
)


class _Row(NamedTuple):
    """A row of `_COLUMNS`. A plain tuple is read several times faster than SQLAlchemy's rows."""

    id: int
    user_id: int
    team_id: int | None
    is_reference: bool
    status: str
    unranked: Unranked | None
    method: str
    paper_url: str
    code_url: str
    is_code_checked: bool
    name: str
    evaluation: int
    score: float | None

    @property
    def can_rank(self) -> bool:
        return self.score is not None and not self.unranked

    @property
    def entrant(self) -> Entrant:
        return ("team", self.team_id) if self.team_id else ("user", self.user_id)


def build_board(
    db: Db,
    round_: Round,
    label_version: int,
    view: View,
    part: Part,
    known: Evaluations | None = None,
) -> Board:
    """Ranks by the unrounded scores, whatever the view. `known` saves reading them all again."""
    known = known or Evaluations(view)
    while True:
        with suppress(EvaluationGone):
            return _build(db, round_, label_version, part, known)


def _build(db: Db, round_: Round, label_version: int, part: Part, known: Evaluations) -> Board:
    metric, ranking = round_.track.rules.ranked_by, round_.phase.ranking
    rows = _rows_in_time_order(db, round_, label_version, part)
    public = _rows_in_time_order(db, round_, label_version, "public") if part == "private" else []
    public_scores = {row.id: row.score for row in public}
    baselines = [row for row in rows if row.is_reference and row.status == "active"]
    entered = [row for row in rows if not row.is_reference]
    ranked = _one_per_entrant([row for row in entered if row.can_rank], ranking, metric)
    unranked = _one_per_entrant([row for row in entered if not row.can_rank], ranking, metric)
    listed = {row.entrant for row in ranked + unranked}
    others = [row for row in public if not (row.is_reference or row.entrant in listed)]
    unchosen = _one_per_entrant(others, ranking, metric)
    known.read_scores(db, [row.evaluation for row in ranked + unranked + baselines + unchosen])
    institutions = institutions_in(db, round_)

    def entry(row: _Row) -> Entry:
        scores = known.scores[row.evaluation]
        return Entry(
            rank=None,
            name=(row.method or "Baseline") if row.is_reference else row.name,
            score=scores.score,
            interval=scores.interval,
            method="" if row.is_reference else row.method,
            paper_url=row.paper_url,
            submitted_at=scores.received_at,
            submission_id=row.id,
            partitions=scores.partitions,
            institution=institutions.get(row.id, ""),
            code_url=row.code_url,
            code_checked=row.is_code_checked and bool(row.code_url),
            unranked=row.unranked,
            public_score=known.shown(public_scores.get(row.id)),
        )

    def unchosen_entry(row: _Row) -> Entry:
        reason = row.unranked or "not_chosen"
        return replace(entry(row), score=None, interval=None, partitions={}, unranked=reason)

    by_entrant = {row.entrant: entry(row) for row in ranked}
    _rank(db, list(by_entrant.values()), ranked, known)
    _note_moves(by_entrant, public, ranking, metric)
    references = [entry(row) for row in baselines] + _quoted(db, round_)
    return Board(
        view=known.view,
        part=part,
        metric=metric,
        classes=round_.track.rules.classes,
        partitions=next((scores.titles for scores in known.scores.values()), {}),
        label_version=label_version,
        signature=signature_on(manifest_of(db, round_.test_set), part) if round_.loaded_set else "",
        resampling=known.resampling([row.evaluation for row in ranked + unranked + baselines]),
        by_entrant=by_entrant,
        unranked=[*map(entry, unranked), *map(unchosen_entry, unchosen)],
        references=sorted(references, key=lambda each: sort_key(metric, each.score)),
    )


def _rows_in_time_order(db: Db, round_: Round, label_version: int, part: Part) -> list[_Row]:
    query = (
        evaluations_in(round_, *_COLUMNS, part=part, label_version=label_version)
        .join(User, User.id == Submission.user_id)
        .outerjoin(Team, Team.id == Submission.team_id)
        .where(Submission.status != "disqualified")
        .order_by(Submission.received_at, Submission.id)
    )
    if part == "private":
        query = query.where(Submission.choice.is_not(None) | Submission.is_reference)
    rows = list(map(_Row._make, db.connection().execute(query).all()))
    by_organisers = entered_by_organisers(db, round_)
    if not by_organisers:
        return rows
    return [row._replace(unranked="organiser") if row.id in by_organisers else row for row in rows]


def _one_per_entrant(
    in_time_order: Sequence[_Row], ranking: Ranking, metric: scorer.Metric
) -> list[_Row]:
    """Picks each entrant's best or last, and orders them best first, then earliest first.

    Under "last", a withdrawn last entry does not bring back the one before it, or "last" would
    be "best" for anyone who thought of withdrawing.
    """
    chosen: dict[Entrant, tuple[float, int, _Row]] = {}
    for place, row in enumerate(in_time_order):
        if ranking == "best" and row.status == "withdrawn":
            continue
        entrant, candidate = row.entrant, (sort_key(metric, row.score), place, row)
        if ranking == "last" or entrant not in chosen or candidate < chosen[entrant]:
            chosen[entrant] = candidate
    return [row for _, _, row in sorted(chosen.values()) if row.status == "active"]


def _rank(db: Db, entries: list[Entry], rows: list[_Row], known: Evaluations) -> None:
    scores = [row.score for row in rows if row.score is not None]
    tied = known.tied_with_leader(db, [row.evaluation for row in rows], scores)
    for entry, rank, is_tied in zip(entries, _ranks(rows), tied, strict=True):
        entry.rank, entry.tied_with_leader = rank, is_tied


def _ranks(best_first: list[_Row]) -> list[int]:
    """Gives equal scores the rank of the first of them."""
    first_places: dict[float | None, int] = {}
    return [first_places.setdefault(row.score, place) for place, row in enumerate(best_first, 1)]


def _note_moves(
    ranked: dict[Entrant, Entry], public: list[_Row], ranking: Ranking, metric: scorer.Metric
) -> None:
    """Notes how many places each entrant stands higher than by the entries' public scores."""
    rows = [
        row for row in public if row.can_rank and not row.is_reference and row.entrant in ranked
    ]
    rows = _one_per_entrant(rows, ranking, metric)
    for row, public_rank in zip(rows, _ranks(rows), strict=True):
        entry = ranked[row.entrant]
        entry.move = public_rank - (entry.rank or 0)


def _quoted(db: Db, round_: Round) -> list[Entry]:
    quoted = select(QuotedScore.name, QuotedScore.score).filter_by(round_id=round_.id)
    return [Entry(None, name, score) for name, score in db.execute(quoted.order_by(QuotedScore.id))]
