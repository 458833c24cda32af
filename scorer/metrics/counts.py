"""Metrics for binary and class values.

All rest on three counts: hits (TP), positives (TP + FN) and claimed positives (TP + FP).
"""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.base import Array, Metric, Ratio, divided

if TYPE_CHECKING:
    from scorer.data.truth import Truth

Z_95 = 1.9599639845400536  # 97.5% of a normal distribution lies below it


def binary_counts(truth: "Truth", predicted: Array) -> Array:
    hits = truth.sum_by_video(predicted & truth.values)
    claimed = truth.sum_by_video(predicted & truth.scored)
    return np.array([hits, truth.positives, claimed])


def class_counts(truth: "Truth", predicted: Array) -> Array:
    # One pass counts each video's wrong and right answers of each class.
    answers = 2 * predicted[0].astype(np.uint16) + (predicted[0] == truth.values[0])
    counts = truth.count_by_video(answers, 2 * len(truth.rules.classes))
    wrong, hits = counts[0::2], counts[1::2]
    return np.array([hits, truth.positives, hits + wrong])


class _Counted(Ratio):
    undefined = "for want of a positive example"
    resampling_type = np.float32

    def sums(self, truth: "Truth", predicted: Array) -> Array:
        """Gives hits, positives and claimed positives."""
        return (class_counts if self.values == "class" else binary_counts)(truth, predicted)


class BinaryF1(_Counted):
    name, title, values = "f1", "F1", "binary"

    def terms(self, totals: Array) -> tuple[Array, Array, Array]:
        hits, positives, claimed = totals
        return 2 * hits, positives + claimed, positives

    def cautious_shares(self, sums: Array, weights: Array) -> Array:
        """Charges all that false alarms cost to the videos in which they occur.

        To first order, much of it would fall on the videos that show the class. One bad video
        would then count as evidence from many.
        """
        hits, positives, claimed = sums
        false_alarms = claimed - hits
        without_false_alarms = np.array([hits, positives, hits])
        cost = self.by_class(without_false_alarms.sum(axis=2)) - self.by_class(sums.sum(axis=2))
        cost_of_one = cost / np.maximum(false_alarms.sum(axis=1), 1)
        charges = cost_of_one[:, np.newaxis] * false_alarms
        shares: Array = self.shares(without_false_alarms, weights) - charges
        return shares


class MacroF1(BinaryF1):
    values = "class"


class Recall(_Counted):
    name, title, values = "recall", "Classification rate", "class"
    is_linear = True

    def terms(self, totals: Array) -> tuple[Array, Array, Array]:
        hits, positives, _ = totals
        return hits, positives, positives

    def class_intervals(self, totals: Array) -> list[list[float] | None]:
        hits, positives, _ = totals.tolist()
        return list(map(wilson_interval, hits, positives))


class Accuracy(Recall):
    """The share of right answers. A class's score is still its own rate."""

    name, title = "accuracy", "Accuracy"
    is_class_mean = False
    class_title = Recall.title

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        hits, positives, _ = totals.sum(axis=1)
        return divided(hits, positives)

    def score(self, totals: Array, zeros: int = 0) -> float | None:
        return Metric.score(self, totals)

    def profile(self, shares: Array, sums: Array, zeros: int = 0) -> NDArray[np.float32]:
        hits, positives, _ = sums.sum(axis=1)
        profile: Array = hits / max(positives.sum(), 1)
        return profile.astype(np.float32)

    def averaged_over_videos(self, sums: Array) -> tuple[Metric, Array]:
        _, rows, _ = sums.sum(axis=1)
        return self, sums / np.maximum(rows, 1)


def wilson_interval(hits: int, trials: int) -> list[float] | None:
    """Gives the 95% interval of a rate.

    >>> wilson_interval(5, 25)
    [0.088606, 0.39131]
    """
    if not trials:
        return None
    centre = hits + Z_95**2 / 2
    half_width = Z_95 * math.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4)
    ends = centre - half_width, centre + half_width
    return [abs(round(end / (trials + Z_95**2), 6)) for end in ends]  # abs, so that 0 is never -0
