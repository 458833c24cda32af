"""For organisers: what was hardest, and what a label fix would do."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from statistics import fmean

from sqlalchemy import select

from app.challenges.models import Challenge
from app.core.actor import Actor
from app.core.site import Db
from app.datasets.rounds import Round, rounds_of
from app.evaluation.scoring import Evaluation
from app.leaderboard.board import get_board
from app.leaderboard.ranking import build_board
from app.leaderboard.standings import Standing
from app.submissions.models import Submission
from app.submissions.rescoring import score_under


@dataclass(frozen=True)
class Difficulty:
    name: str
    mean: float
    best: float


@dataclass(frozen=True)
class Move:
    before: Standing | None
    after: Standing


def hardest(db: Db, actor: Actor, round_: Round) -> tuple[list[Difficulty], list[Difficulty]]:
    """Classes and videos over the ranked entries, hardest first."""
    actor.require_organiser()
    board = get_board(db, actor, round_)

    def videos() -> list[Difficulty]:
        ranked = {entry.submission_id for entry in board.entries}
        rows = db.execute(
            select(Submission.id, Evaluation.per_video)
            .join(Evaluation, Evaluation.submission_id == Submission.id)
            .where(Submission.phase_id == round_.phase.id, Submission.track_id == round_.track.id)
            .where(Evaluation.label_version == board.label_version)
        )
        return _by_difficulty(per_video for id_, per_video in rows if id_ in ranked)

    classes = _by_difficulty(entry.partitions["overall"]["classes"] for entry in board.entries)
    return classes, board.rendered.get("hardest videos", videos)


def preview_fix(
    db: Db, actor: Actor, challenge: Challenge, test_set_id: int, number: int
) -> list[tuple[Round, list[Move]]]:
    """For each phase that would be rescored, its entries now and under version `number`."""
    actor.require_organiser()
    score_under(db, actor, challenge, test_set_id, number)
    previews = []
    for round_ in rounds_of(db, actor, challenge.slug):
        uses_it = round_.loaded_set and round_.loaded_set.id == test_set_id
        if uses_it and not round_.phase.finalised_at:
            now, fixed = get_board(db, actor, round_), build_board(db, round_, number, False)
            before = dict(zip(now.entrants, now.entries, strict=True))
            moves = map(Move, map(before.get, fixed.entrants), fixed.entries)
            previews.append((round_, list(moves)))
    return previews


def _by_difficulty(results: Iterable[Mapping[str, float | None]]) -> list[Difficulty]:
    scores = defaultdict(list)
    for result in results:
        for name, score in result.items():
            if score is not None:
                scores[name].append(score)
    found = [Difficulty(name, fmean(values), max(values)) for name, values in scores.items()]
    return sorted(found, key=lambda difficulty: difficulty.mean)
