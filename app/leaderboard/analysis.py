"""For organisers: which classes and videos were hardest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from sqlalchemy import select

from app.challenges.models import Round
from app.core.actor import Actor
from app.core.site import Db
from app.labels.models import Evaluation
from app.leaderboard.board import get_board
from app.submissions.models import Submission


@dataclass(frozen=True)
class Difficulty:
    name: str
    mean: float
    best: float


def hardest(db: Db, actor: Actor, round_: Round) -> tuple[list[Difficulty], list[Difficulty]]:
    """Classes and videos over the ranked entries, hardest first."""
    actor.require_organiser(round_.challenge.id)
    board = get_board(db, actor, round_)

    def videos() -> list[Difficulty]:
        ranked = {entry.submission_id for entry in board.entries}
        rows = db.execute(
            select(Submission.id, Evaluation.per_video)
            .join(Evaluation, Evaluation.submission_id == Submission.id)
            .where(Submission.round_id == round_.id)
            .where(Evaluation.label_version == board.label_version)
        )
        return _by_difficulty(per_video for id_, per_video in rows if id_ in ranked)

    classes = _by_difficulty(entry.partitions["overall"]["classes"] for entry in board.entries)
    return classes, board.rendered.get("hardest videos", videos)


def _by_difficulty(results: Iterable[Mapping[str, float | None]]) -> list[Difficulty]:
    scores = defaultdict(list)
    for result in results:
        for name, score in result.items():
            if score is not None:
                scores[name].append(score)
    found = [Difficulty(name, fmean(values), max(values)) for name, values in scores.items()]
    return sorted(found, key=lambda difficulty: difficulty.mean)
