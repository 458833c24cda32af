"""Reads what a board needs of its entries' evaluations, each once: they never change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Select, bindparam, select

import scorer
from app.core.site import Db
from app.core.tables import Json
from app.leaderboard.entries import View
from app.models.labels import Evaluation
from scorer.formatting import round_score

# A profile can take some hundred kilobytes.
_BATCH = 50
_BY_ID = select(Evaluation.id).where(Evaluation.id.in_(bindparam("ids", expanding=True)))
_RESULTS = _BY_ID.add_columns(Evaluation.result)
_PROFILES = _BY_ID.add_columns(Evaluation.profile)


class EvaluationGone(Exception):
    """An evaluation was deleted after the board's rows were read."""


@dataclass(frozen=True, slots=True)
class Scores:
    """An evaluation as one view of the board shows it."""

    score: float | None
    interval: list[float] | None
    resampling: str
    partitions: Json
    titles: dict[str, str]


@dataclass
class Evaluations:
    """What has been read for one view of one board, by evaluation id. It is kept between builds."""

    view: View
    scores: dict[int, Scores] = field(default_factory=dict)
    # The paired test's distance between each entry and the leader. The profiles are not kept.
    distances: dict[int, float] = field(default_factory=dict)
    leader: int | None = None

    def read_scores(self, db: Db, ids: Sequence[int]) -> None:
        """Makes `scores` hold just these evaluations."""
        new = [id_ for id_ in ids if id_ not in self.scores]
        for batch in _in_batches(db, _RESULTS, new):
            self.scores |= {row.id: _scores(row.result, self.view) for row in batch}
        self.scores = {id_: self.scores[id_] for id_ in ids}

    def shown(self, score: float | None) -> float | None:
        return score if self.view == "organiser" else round_score(score)

    def resampling(self, ids: Sequence[int]) -> str:
        """Says for whom the intervals and ties hold. The newest evaluation knows it best."""
        return self.scores[max(ids)].resampling if ids else ""

    def tied_with_leader(self, db: Db, ids: Sequence[int], scores: Sequence[float]) -> list[bool]:
        """Tells for each evaluation whether the paired test cannot tell it from the first."""
        if not ids:
            return []
        if ids[0] != self.leader:
            self.distances, self.leader = {}, ids[0]
        if new := [id_ for id_ in ids if id_ not in self.distances]:
            (leader,) = _rows(db, _PROFILES, ids[:1])
            for batch in _in_batches(db, _PROFILES, new):
                distances = scorer.distances_from(leader.profile, [row.profile for row in batch])
                self.distances.update(zip([row.id for row in batch], distances, strict=True))
        return scorer.tied_by_distances(scores, [self.distances[id_] for id_ in ids])


def _in_batches(
    db: Db, query: Select[*tuple[Any, ...]], ids: Sequence[int]
) -> Iterator[Sequence[Any]]:
    for start in range(0, len(ids), _BATCH):
        yield _rows(db, query, ids[start : start + _BATCH])


def _rows(db: Db, query: Select[*tuple[Any, ...]], ids: Sequence[int]) -> Sequence[Any]:
    rows = db.connection().execute(query, {"ids": ids}).all()
    if len(rows) < len(ids):
        raise EvaluationGone
    return rows


def _scores(stored: Json, view: View) -> Scores:
    result = stored if view == "organiser" else scorer.disclosed(stored, view)
    partitions = {
        name: {
            "score": partition["score"],
            "classes": {label: found["score"] for label, found in partition["classes"].items()},
        }
        for name, partition in result["partitions"].items()
    }
    titles = {name: partition["title"] for name, partition in result["partitions"].items()}
    # The note is for the whole board, so it leaves out one entry's scores by person.
    public = scorer.disclosed(stored, "score") if view == "organiser" else result
    note = public["resampling"]["note"]
    return Scores(result["score"], result["interval"], note, partitions, titles)
