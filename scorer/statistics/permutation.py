"""The paired permutation test: whether two systems differ by more than chance explains.

If they are equally good, it does not matter which of them gave which cluster's answers. So their
answers are swapped at random, cluster by cluster, and both are scored again (Yeh, 2000).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from scorer.metrics.base import Array
from scorer.statistics.intervals import t_quantiles
from scorer.statistics.video_sums import VideoSums, random_stream

LEVEL = 0.05
PERMUTATIONS = 10_000
# Beyond this many clusters that differ, random groups of them are swapped. The test stays exact.
MOST_SWAPS = 1000
_BATCH = 500


class PairedTest(NamedTuple):
    p_value: float
    margin: float  # the largest difference that the test would put down to chance


def permutation_test(first: Sequence[VideoSums], second: Sequence[VideoSums]) -> PairedTest:
    """Tests whether two systems differ. Each is given as the sums of its runs, one for each seed.

    The runs of a system are swapped together. The spread of their scores is added to the null
    distribution, so that one lucky seed is no evidence.
    """
    differences = _swapped_differences(_mean(first), _mean(second))
    # The first permutation swaps nothing. Sums in another order may differ in their last digits.
    observed = abs(differences[0]) * (1 - 1e-9) - 1e-12
    stream = random_stream().jumped()
    for runs in first, second:
        if len(runs) > 1:
            scores = np.array([run.score() for run in runs])
            draws = t_quantiles(stream.random_raw(PERMUTATIONS) / 2**64, len(runs) - 1)
            differences = (
                np.resize(differences, PERMUTATIONS) + draws * scores.std(ddof=1) / len(runs) ** 0.5
            )
    differences = np.abs(differences)
    p_value = max(int(np.count_nonzero(differences >= observed)), 1) / len(differences)
    return PairedTest(p_value, float(np.quantile(differences, 1 - LEVEL, method="higher")))


def _mean(runs: Sequence[VideoSums]) -> VideoSums:
    return replace(runs[0], sums=np.mean([run.sums for run in runs], axis=0))


def _swapped_differences(a: VideoSums, b: VideoSums) -> Array:
    """Gives the difference in score under each permutation."""
    differing = (a.sums != b.sums).any(axis=(0, 1))
    if not differing.any():
        return np.zeros(1)
    changes = replace(a, sums=b.sums - a.sums).only(differing).in_groups(MOST_SWAPS).sums
    statistics, classes, clusters = changes.shape
    changes = changes.reshape(-1, clusters)
    differences = []
    for swaps in _swaps(clusters):
        moved = (changes @ swaps.astype(np.float64)).reshape(statistics, classes, -1)
        totals_a, totals_b = a.totals[..., np.newaxis] + moved, b.totals[..., np.newaxis] - moved
        differences.append(a.scores_of(totals_a) - b.scores_of(totals_b))
    joined: Array = np.nan_to_num(np.concatenate(differences))
    return joined


def _swaps(clusters: int) -> Iterator[Array]:
    """Yields which clusters to swap, as clusters x permutations of 0 and 1.

    It gives every permutation if there are few, and otherwise a seeded sample.
    """
    if 2**clusters <= PERMUTATIONS:
        every = (np.arange(2**clusters) >> np.arange(clusters)[:, np.newaxis]) & 1
        yield from np.split(every, range(_BATCH, 2**clusters, _BATCH), axis=1)
        return
    stream = random_stream()
    for batch in range(PERMUTATIONS // _BATCH):
        random_bytes = stream.random_raw((clusters, _BATCH // 64 + 1)).view(np.uint8)
        swaps = np.unpackbits(random_bytes, axis=1, count=_BATCH)
        if batch == 0:
            swaps[:, 0] = 0
        yield swaps
