"""Whether two results on the same videos differ by more than chance explains.

If two systems are equally good, it does not matter which of them gave which video's answers. So
their answers are swapped at random, video by video, and both are scored again.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.base import Array
from scorer.presentation.result import Result
from scorer.statistics.resampling import in_groups, random_stream, weighted_totals
from scorer.statistics.video_sums import VideoSums

LEVEL = 0.05
PERMUTATIONS = 10_000
# Beyond this many videos that differ, random groups of them are swapped. The test stays exact.
MOST_SWAPS = 1000
_BATCH = 500


@dataclass(frozen=True)
class Comparison:
    """`difference` is the first score minus the second, and `interval` its 95% interval.

    `better` is 0 or 1 for the better of the two, and None if the test cannot tell them apart.
    """

    scores: tuple[float, float]
    difference: float
    interval: tuple[float, float]
    p_value: float
    significant: bool
    better: int | None
    signature: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"scores": list(self.scores), "interval": list(self.interval)}


def compare(result_a: Result, result_b: Result) -> Comparison:
    """Runs a two-sided permutation test on two results against the same truth.

    >>> from scorer import make_truth, score
    >>> labels = {f"clip{n}": "joy" for n in range(6)}
    >>> truth = make_truth("emotion", labels)
    >>> compare(score(truth, labels), score(truth, dict.fromkeys(labels, "fear"))).p_value
    0.03125
    """
    if result_a.signature != result_b.signature:
        raise ValueError("Only results with the same signature can be compared.")
    if result_a.truth is not result_b.truth and result_a.truth.changed_videos(result_b.truth):
        raise ValueError("Only results against the same labels can be compared.")
    gaps = _swapped_differences(result_a.video_sums, result_b.video_sums)
    # The first permutation swaps nothing. Sums in another order may differ in their last digits.
    p_value = float(np.mean(gaps >= gaps[0] * (1 - 1e-9) - 1e-12))
    half_width = float(np.quantile(gaps, 1 - LEVEL, method="higher"))
    difference, significant = result_a.score - result_b.score, p_value < LEVEL
    is_first_ahead = (difference > 0) == result_a.metric.higher_is_better
    better = 0 if is_first_ahead else 1
    return Comparison(
        scores=(result_a.score, result_b.score),
        difference=difference,
        interval=(round(difference - half_width, 6), round(difference + half_width, 6)),
        p_value=p_value,
        significant=significant,
        better=better if significant else None,
        signature=result_a.signature,
    )


def _swapped_differences(a: VideoSums, b: VideoSums) -> Array:
    """Gives the size of the difference in score under each permutation."""
    changes = np.subtract(b.sums, a.sums, dtype=np.float64)
    changes = changes[:, :, changes.any(axis=(0, 1))]
    if not changes.size:
        return np.zeros(1)
    changes = np.ascontiguousarray(in_groups(changes, MOST_SWAPS))
    gaps = []
    for swaps in _swaps(changes.shape[2]):
        moved = weighted_totals(changes, swaps)
        totals_a, totals_b = a.totals[..., np.newaxis] + moved, b.totals[..., np.newaxis] - moved
        gaps.append(np.abs(a.scores_of(totals_a) - b.scores_of(totals_b)))
    joined: Array = np.nan_to_num(np.concatenate(gaps))
    return joined


def _swaps(videos: int) -> Iterator[NDArray[Any]]:
    """Yields videos x permutations of 0 and 1: all that there are, or else a seeded sample."""
    if 2**videos <= PERMUTATIONS:
        every = (np.arange(2**videos) >> np.arange(videos)[:, np.newaxis]) & 1
        yield from np.split(every, range(_BATCH, 2**videos, _BATCH), axis=1)
        return
    stream = random_stream()
    for batch in range(PERMUTATIONS // _BATCH):
        random_bytes = stream.random_raw((videos, _BATCH // 64 + 1)).view(np.uint8)
        swaps = np.unpackbits(random_bytes, axis=1, count=_BATCH)
        if batch == 0:
            swaps[:, 0] = 0
        yield swaps
