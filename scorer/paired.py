"""Whether two results on the same videos differ by more than the choice of videos explains.

The statistic is the difference in score over the root of the summed squared differences of the
videos' shares. That is the randomisation test which swaps the two systems video by video, in its
normal approximation.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.intervals import Z_95
from scorer.result import Result

LEVEL = 0.05


@dataclass(frozen=True)
class Comparison:
    """`difference` is the first score minus the second, and `interval` its 95% interval."""

    scores: tuple[float, float]
    difference: float
    interval: tuple[float, float]
    p_value: float
    significant: bool
    signature: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"scores": list(self.scores), "interval": list(self.interval)}


def _spreads(profiles: NDArray[Any]) -> NDArray[np.float64]:
    gaps = np.subtract(profiles, profiles[0], dtype=np.float64)
    # The floor keeps rounding in the stored profiles from passing for a difference.
    spreads: NDArray[np.float64] = np.maximum(np.sqrt(np.einsum("ij,ij->i", gaps, gaps)), 1e-7)
    return spreads


def compare(result_a: Result, result_b: Result) -> Comparison:
    """A two-sided paired test of two results against the same truth."""
    if result_a.signature != result_b.signature:
        raise ValueError("Only results with the same signature can be compared.")
    difference = result_a.score - result_b.score
    spread = float(_spreads(np.array([result_a.profile, result_b.profile]))[1])
    p_value = math.erfc(abs(difference) / spread / math.sqrt(2))
    interval = round(difference - Z_95 * spread, 6), round(difference + Z_95 * spread, 6)
    scores = result_a.score, result_b.score
    return Comparison(scores, difference, interval, p_value, p_value < LEVEL, result_a.signature)


def tied_with_leader(scores: Sequence[float], profiles: NDArray[Any]) -> list[bool]:
    """For each entry, whether the test cannot tell it from entry 0.

    The leader is picked after the fact, so the threshold holds for all pairs at once.
    """
    if len(scores) < 2:
        return [True] * len(scores)
    behind = scores[0] - np.asarray(scores)
    tied: list[bool] = (behind <= critical_value(len(scores)) * _spreads(profiles)).tolist()
    return tied


@lru_cache(maxsize=1)
def _normal_table() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    points = np.linspace(-8, 8, 1601)
    return points, np.array(list(map(NormalDist().cdf, points.tolist())))


@lru_cache(maxsize=256)
def critical_value(entries: int) -> float:
    """Tukey's threshold: the 95% point of the range of normal scores, per unit of a pair's spread.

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
