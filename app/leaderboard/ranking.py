"""Ranks a round's entries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlalchemy import select

import scorer
from app.core.site import Db
from app.datasets.manifests import manifest_of
from app.labels.scoring import signature_on
from app.leaderboard.entries import Board, Entrant, Entry, View, sort_key
from app.leaderboard.evaluations import EvaluationGone, Evaluations
from app.leaderboard.rows import Row, Rows
from app.models.challenges import Part, Ranking, Round
from app.models.leaderboard import QuotedScore


@dataclass
class Known:
    """What has been read for one view of one board. Keeping it saves reading it all again."""

    evaluations: Evaluations
    rows: dict[Part, Rows] = field(default_factory=lambda: defaultdict(Rows))


def build_board(
    db: Db,
    round_: Round,
    label_version: int,
    view: View,
    part: Part,
    known: Known | None = None,
) -> Board:
    """Ranks by the unrounded scores, whatever the view."""
    known = known or Known(Evaluations(view))
    while True:
        try:
            rows, public = known.rows[part].in_time_order(db, round_, label_version, part), []
            if part == "private":
                public = known.rows["public"].in_time_order(db, round_, label_version, "public")
            return _build(db, round_, label_version, part, rows, public, known.evaluations)
        except EvaluationGone:
            known.rows.clear()


def _build(
    db: Db,
    round_: Round,
    label_version: int,
    part: Part,
    rows: list[Row],
    public: list[Row],
    known: Evaluations,
) -> Board:
    metric, ranking = round_.track.rules.ranked_by, round_.phase.ranking
    public_scores = {row.id: known.shown(row.score) for row in public}
    baselines = [row for row in rows if row.is_reference and row.status == "active"]
    entered = [row for row in rows if not row.is_reference]
    ranked = _one_per_entrant([row for row in entered if row.can_rank], ranking, metric)
    unranked = _one_per_entrant([row for row in entered if not row.can_rank], ranking, metric)
    listed = {row.entrant for row in ranked + unranked}
    others = [row for row in public if not (row.is_reference or row.entrant in listed)]
    unchosen = _one_per_entrant(others, ranking, metric)
    known.read_scores(db, [row.evaluation for row in ranked + unranked + baselines + unchosen])

    def entry(row: Row, rank: int | None = None, is_tied: bool = False) -> Entry:
        scores = known.scores[row.evaluation]
        # Naming the arguments would make this several times as slow.
        return Entry(
            rank,
            (row.method or "Baseline") if row.is_reference else row.name,
            scores.score,
            scores.interval,
            is_tied,
            "" if row.is_reference else row.method,
            row.paper_url,
            row.received_at,
            row.id,
            scores.partitions,
            row.institution,
            row.code_url,
            row.unranked,
            row.is_code_checked and bool(row.code_url),
            public_scores.get(row.id),
        )

    def unchosen_entry(row: Row) -> Entry:
        reason = row.unranked or "not_chosen"
        return replace(entry(row), score=None, interval=None, partitions={}, unranked=reason)

    places = zip(ranked, _ranks(ranked), _ties(db, ranked, known), strict=True)
    by_entrant = {row.entrant: entry(row, rank, is_tied) for row, rank, is_tied in places}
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


def _one_per_entrant(
    in_time_order: Sequence[Row], ranking: Ranking, metric: scorer.Metric
) -> list[Row]:
    """Picks each entrant's best or last, and orders them best first, then earliest first.

    Under "last", a withdrawn last entry does not bring back the one before it, or "last" would
    be "best" for anyone who thought of withdrawing.
    """
    chosen: dict[Entrant, tuple[float, int, Row]] = {}
    for place, row in enumerate(in_time_order):
        if ranking == "best" and row.status == "withdrawn":
            continue
        entrant, candidate = row.entrant, (sort_key(metric, row.score), place, row)
        if ranking == "last" or entrant not in chosen or candidate < chosen[entrant]:
            chosen[entrant] = candidate
    return [row for _, _, row in sorted(chosen.values()) if row.status == "active"]


def _ties(db: Db, best_first: list[Row], known: Evaluations) -> list[bool]:
    scores = [row.score for row in best_first if row.score is not None]
    return known.tied_with_leader(db, [row.evaluation for row in best_first], scores)


def _ranks(best_first: list[Row]) -> list[int]:
    """Gives equal scores the rank of the first of them."""
    first_places: dict[float | None, int] = {}
    return [first_places.setdefault(row.score, place) for place, row in enumerate(best_first, 1)]


def _note_moves(
    ranked: dict[Entrant, Entry], public: list[Row], ranking: Ranking, metric: scorer.Metric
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
