"""Which entries of a leaderboard a paired test cannot tell from the leader.

Like `compare`, it swaps two entries at random, video by video. It works out the spread that this
would give instead of trying it, so it can run on thousands of entries.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.statistics.paired import LEVEL
from scorer.statistics.profiles import Profiles, gaps_in_shares, gaps_in_sums, has_sums

_BATCH = 250
_ROUNDING = 1e-7  # of float32, which must not pass for a difference


def tied_with_leader(scores: Sequence[float], profiles: Profiles) -> list[bool]:
    """Tells, for each entry, whether the test cannot tell it from entry 0.

    `profiles` holds each entry's `Result.stored_profile()`. Each `Result.profile` will do too,
    but then the test is less sharp.
    """
    if len(scores) < 2:
        return [True] * len(scores)
    return tied_by_distances(scores, distances_from(profiles[0], profiles))


def distances_from(leader: Any, profiles: Profiles) -> list[float]:
    """Gives how many standard deviations each entry lies from the leader.

    Each number depends on its own pair alone, so it can be kept until the leader changes.
    """
    distances = np.empty(len(profiles))
    with_sums = np.array([has_sums(profile) for profile in profiles], np.bool_) & has_sums(leader)
    for chosen, gaps_of in (with_sums, gaps_in_sums), (~with_sums, gaps_in_shares):
        places = np.flatnonzero(chosen).tolist()
        for start in range(0, len(places), _BATCH):
            batch = places[start : start + _BATCH]
            distances[batch] = _distances(gaps_of(leader, [profiles[at] for at in batch]))
    found: list[float] = distances.tolist()
    return found


def tied_by_distances(scores: Sequence[float], distances: Sequence[float]) -> list[bool]:
    """Applies the threshold to a whole board's distances, with the leader first.

    The leader is picked after the fact, so the threshold holds for all pairs at once.
    """
    threshold = critical_value(max(len(scores), 2))
    pairs = zip(scores, distances, strict=True)
    return [distance <= threshold or score == scores[0] for score, distance in pairs]


def _distances(gaps: NDArray[Any]) -> NDArray[Any]:
    # Half the widest gap is a continuity correction, for pairs that differ in only a few videos.
    lead = np.abs(gaps.sum(axis=1)) - np.abs(gaps).max(axis=1) / 2
    spread = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    distances: NDArray[Any] = np.maximum(lead, 0) / np.maximum(spread, _ROUNDING)
    return distances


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
