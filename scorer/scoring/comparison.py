"""Compares two systems on the same videos."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from scorer.scoring.resampling import Resample, with_note
from scorer.scoring.scoring import Scoring
from scorer.statistics.permutation import LEVEL, permutation_test

Runs = Scoring | Sequence[Scoring]


@dataclass(frozen=True)
class Comparison:
    """`difference` is the first score minus the second, and `interval` its 95% interval.

    `better` is 0 or 1 for the better of the two, and None if the test cannot tell them apart.
    `resampling` says whether people or videos were swapped, and so for whom the test holds.
    """

    scores: tuple[float, float]
    difference: float
    interval: tuple[float, float]
    p_value: float
    significant: bool
    better: int | None
    signature: str
    resampling: dict[str, Any]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"scores": list(self.scores), "interval": list(self.interval)}


def compare(result_a: Runs, result_b: Runs, *, resample: Resample | None = None) -> Comparison:
    """Runs a two-sided permutation test on two results against the same truth.

    Either may be a list of results, one for each seed. It swaps people or videos, as the results'
    intervals resample them, unless `resample` says which.

    >>> from scorer import make_truth, score
    >>> labels = {f"clip{n}": "joy" for n in range(6)}
    >>> truth = make_truth("emotion", labels)
    >>> compare(score(truth, labels), score(truth, dict.fromkeys(labels, "fear"))).p_value
    0.03125
    """
    sides = [[side] if isinstance(side, Scoring) else list(side) for side in (result_a, result_b)]
    runs = [*sides[0], *sides[1]]
    if not all(sides) or not all(isinstance(run, Scoring) for run in runs):
        raise TypeError("A paired test needs results of scorer.score, or lists of them.")
    require_comparable(runs)
    judge = judge_of(runs, resample)
    scores = [[run.score for run in side if run.score is not None] for side in sides]
    if not all(scores):
        raise ValueError("No class has a score under these labels, so nothing can be compared.")
    first, second = map(fmean, scores)
    test = permutation_test(*([judge.clustered(run.video_sums) for run in side] for side in sides))
    difference, significant = first - second, test.p_value < LEVEL
    better = 0 if (difference > 0) == judge.metric.higher_is_better else 1
    return Comparison(
        scores=(first, second),
        difference=difference,
        interval=(round(difference - test.margin, 6), round(difference + test.margin, 6)),
        p_value=test.p_value,
        significant=significant,
        better=better if significant else None,
        signature=judge.signature,
        resampling=with_note(judge.resampling() | {"subject_scores": None}),
    )


def require_comparable(runs: Sequence[Scoring]) -> None:
    first = runs[0]
    for run in runs:
        if run.signature != first.signature:
            raise ValueError("Only results with the same signature can be compared.")
        if run.truth is not first.truth and run.truth.changed_videos(first.truth):
            raise ValueError("Only results against the same labels can be compared.")


def judge_of(runs: Sequence[Scoring], resample: Resample | None) -> Scoring:
    """Picks the result whose clusters the test uses, preferring one that knows the subjects."""
    knowing = next((run for run in runs if run.truth.subjects), runs[0])
    asked = resample or next((run.resample for run in runs if run.resample), None)
    return (
        knowing if asked == knowing.resample else Scoring(knowing.truth, knowing.predictions, asked)
    )
