"""Which entries of a leaderboard a paired test cannot tell from the leader.

This is the normal approximation to the permutation test of `compare`. It needs only each entry's
profile, so it can run on thousands of entries whenever a board changes.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.paired import LEVEL

_CELLS_AT_ONCE = 2**20


def tied_with_leader(
    scores: Sequence[float], profiles: NDArray[Any] | Sequence[bytes]
) -> list[bool]:
    """Tells, for each entry, whether the test cannot tell it from entry 0.

    `profiles` holds each entry's `Result.profile` or `Result.stored_profile()`. The leader is
    picked after the fact, so the threshold holds for all pairs at once.
    """
    if len(scores) < 2:
        return [True] * len(scores)
    distances = np.abs(np.subtract(scores, scores[0]))
    leader, threshold = _as_matrix(profiles[:1]), critical_value(len(scores))
    step = max(_CELLS_AT_ONCE // leader.size, 1)
    tied: list[bool] = []
    for start in range(0, len(scores), step):
        gaps = _as_matrix(profiles[start : start + step]) - leader
        spreads = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
        # A continuity correction: the widest gap is not counted as evidence. Without it, equal
        # systems are told apart too often where a few videos decide, as with rare AUs.
        widest = np.abs(gaps).max(axis=1)
        rounding = 1e-6 * abs(scores[0])  # of profiles, which have seven digits
        reach = threshold * spreads + widest + rounding
        tied += (distances[start : start + step] <= reach).tolist()
    return tied


def _as_matrix(profiles: Any) -> NDArray[Any]:
    if isinstance(profiles[0], bytes | memoryview):
        return np.frombuffer(b"".join(profiles), "<f4").reshape(len(profiles), -1)
    return np.asarray(profiles)


@lru_cache(maxsize=1)
def _normal_table() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    points = np.linspace(-8, 8, 1601)
    return points, np.array(list(map(NormalDist().cdf, points.tolist())))


@lru_cache(maxsize=256)
def critical_value(entries: int) -> float:
    """Gives Tukey's threshold: the 95% point of the range of normal scores, per pair's spread.

    >>> round(critical_value(2), 2), round(critical_value(20), 2)
    (1.96, 3.54)
    """
    points, below = _normal_table()
    density = np.gradient(below)
    low, high = 0.0, 16.0
    while high - low > 1e-4:
        reach = (low + high) / 2
        within = np.interp(points + reach, points, below) - below
        covered = entries * (density * within ** (entries - 1)).sum()
        low, high = (reach, high) if covered < 1 - LEVEL else (low, reach)
    return high / math.sqrt(2)
