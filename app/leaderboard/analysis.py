"""For organisers: which classes and videos were hardest."""

import heapq
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import select

import scorer
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.site import Db
from app.datasets.manifests import manifest_of
from app.leaderboard.board import get_board
from app.leaderboard.entries import Entry, sort_key
from app.models.challenges import Round
from app.models.labels import Evaluation
from app.models.submissions import Submission

_HARDEST_LISTED, _WORST_LISTED = 20, 200
# Reading this many scores of single videos takes about a second.
_MOST_VIDEO_SCORES, _MOST_ENTRIES = 1_000_000, 10_000

Scores = Mapping[str, float | None]


@dataclass(frozen=True)
class Difficulty:
    name: str
    mean: float
    best: float


@dataclass(frozen=True)
class Hardest:
    classes: list[Difficulty]
    videos: list[Difficulty]
    # How many of the best entries `videos` rests on. With many videos, that is not all of them.
    entries_for_videos: int


@dataclass(frozen=True)
class Gap:
    """An entry on the private part, and by how much its entrant's public score is better."""

    entry: Entry
    public_score: float
    size: float


def hardest(db: Db, actor: Actor, round_: Round) -> Hardest:
    """Lists the classes and the hardest videos over the ranked entries, hardest first."""
    actor.require_organiser(round_.challenge.id)
    board = get_board(db, actor, round_, round_.parts[-1])
    if not board.by_entrant:
        return Hardest([], [], 0)
    by_class = (entry.partitions["overall"]["classes"] for entry in board.ranked)
    videos = len(manifest_of(db, round_.test_set).videos)
    best = board.ranked[: min(max(_MOST_VIDEO_SCORES // videos, 1), _MOST_ENTRIES)]
    by_video = _video_scores(db, [each.submission_id for each in best], board.label_version)
    return Hardest(
        _hardest_first(board.metric, by_class),
        _hardest_first(board.metric, by_video)[:_HARDEST_LISTED],
        len(best),
    )


def public_gaps(db: Db, actor: Actor, round_: Round) -> list[Gap]:
    """Compares each ranked entrant's scores on the two parts, and then each baseline's."""
    actor.require_organiser(round_.challenge.id)
    if not round_.private_part_id:
        return []
    public, private = (get_board(db, actor, round_, part) for part in round_.parts)
    pairs = [
        (entry, public.by_entrant.get(entrant, Entry(None, "", entry.public_score)).score)
        for entrant, entry in private.by_entrant.items()
    ]
    pairs += [(entry, entry.public_score) for entry in private.references]
    return [
        Gap(entry, shown, sort_key(private.metric, entry.score) - sort_key(private.metric, shown))
        for entry, shown in pairs
        if entry.score is not None and shown is not None
    ]


def video_scores(db: Db, actor: Actor, round_: Round, submission_id: int) -> Scores:
    """Gives a submission's score on each video, under the round's label version."""
    actor.require_organiser(round_.challenge.id)
    if db.find(Submission, submission_id).round_id != round_.id:
        raise NotFound
    by_part = _video_scores(db, [submission_id], round_.label_version)
    scores = {video: score for part in by_part for video, score in part.items()}
    videos = manifest_of(db, round_.test_set).videos
    return {video: scores[video] for video in videos if video in scores}  # decoys have none


def worst_videos(
    db: Db, actor: Actor, round_: Round, submission_id: int
) -> list[tuple[str, float]]:
    """Picks the videos on which a submission did worst, worst first."""
    metric, scores = round_.track.rules.ranked_by, video_scores(db, actor, round_, submission_id)
    scored = ((video, score) for video, score in scores.items() if score is not None)
    return heapq.nlargest(_WORST_LISTED, scored, key=lambda pair: sort_key(metric, pair[1]))


def _video_scores(db: Db, ids: Sequence[int | None], label_version: int) -> Iterator[Scores]:
    """Gives the scores of each submission's parts.

    It reads past the session, which would parse every row before it gave the first.
    """
    stored = select(Evaluation.per_video).filter_by(label_version=label_version)
    yield from db.connection().scalars(stored.where(Evaluation.submission_id.in_(ids)))


def _hardest_first(metric: scorer.Metric, results: Iterable[Scores]) -> list[Difficulty]:
    better = max if metric.higher_is_better else min
    totals: dict[str, tuple[float, int, float]] = {}
    for result in results:
        for name, score in result.items():
            if score is not None:
                total, count, best = totals.get(name, (0.0, 0, score))
                totals[name] = total + score, count + 1, better(best, score)
    found = [Difficulty(name, total / count, best) for name, (total, count, best) in totals.items()]
    return sorted(found, key=lambda each: sort_key(metric, each.mean), reverse=True)
