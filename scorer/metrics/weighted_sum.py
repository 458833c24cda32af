"""The metric of a track with subtasks: a weighted sum of the subtasks' own scores.

A video's sums are those of all its subtasks, one after another. Intervals and tests therefore
resample a video's subtasks together, as they must, since a system's errors in them correlate.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from scorer.metrics.base import Array, Labels, Metric


class Term(NamedTuple):
    """One subtask's metric and weight, with the shape of its sums and its `zeros`."""

    metric: Metric
    weight: float
    statistics: int = 0
    classes: int = 0
    zeros: int = 0


class WeightedSum(Metric):
    """The weighted sum of the subtasks' scores, or no score if any of them has none.

    The subtasks take the place of classes in a result.
    """

    name, title, values = "sum", "Weighted sum", "parts"
    class_title = "Score"
    is_class_mean = False

    def __init__(self, terms: Sequence[Term]) -> None:
        self.terms = terms
        self.higher_is_better = raises_the_sum(terms[0].metric, terms[0].weight)
        lows, highs = zip(*map(_weighted_bounds, terms), strict=True)
        self.bounds = _sum_of_ends(lows), _sum_of_ends(highs)

    def sums(self, truth: Labels, predicted: Array) -> Array:
        raise TypeError("These sums come from `VideoSums.joined`.")

    def _split(self, totals: Array) -> Iterator[tuple[Term, Array]]:
        """Yields each subtask's own totals, as statistics x classes and any further axes."""
        start = 0
        for term in self.terms:
            end = start + term.statistics * term.classes
            yield term, totals[start:end].reshape(term.statistics, term.classes, *totals.shape[2:])
            start = end

    def by_class(self, totals: Array) -> Array:
        return np.array([term.metric.overall(own, term.zeros) for term, own in self._split(totals)])

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        weights = [term.weight for term in self.terms]
        return np.asarray(np.tensordot(weights, self.by_class(totals), 1))

    def score(self, totals: Array, zeros: int = 0) -> float | None:
        """Drops the last digits, which depend on the order of adding, so that equal scores tie."""
        found = super().score(totals, zeros)
        return None if found is None else round(found, 12) + 0.0


def raises_the_sum(metric: Metric, weight: float) -> bool:
    """Says whether a better system gets a higher sum from this subtask."""
    return metric.higher_is_better == (weight > 0)


def _weighted_bounds(term: Term) -> list[float]:
    low, high = term.metric.bounds
    ends = -math.inf if low is None else low, math.inf if high is None else high
    return sorted(term.weight * end for end in ends)


def _sum_of_ends(ends: Sequence[float]) -> float | None:
    return sum(ends) if all(map(math.isfinite, ends)) else None
