"""Metrics for binary and class values.

All rest on three counts: hits (TP), positives (TP + FN) and predicted positives (TP + FP).
"""

import numpy as np

from scorer.metrics.base import Array, Labels, Metric, Ratio, divided


def binary_counts(truth: Labels, predicted: Array) -> Array:
    hits = truth.sum_by_video(predicted & truth.values)
    claimed = truth.sum_by_video(predicted & truth.scored)
    return np.array([hits, truth.positives, claimed])


def class_counts(truth: Labels, predicted: Array) -> Array:
    # One pass counts each video's wrong and right answers of each class.
    answers = 2 * predicted[0].astype(np.uint16) + (predicted[0] == truth.values[0])
    counts = truth.count_by_video(answers, 2 * len(truth.rules.classes))
    wrong, hits = counts[0::2], counts[1::2]
    return np.array([hits, truth.positives, hits + wrong])


class _Counted(Ratio):
    undefined = "for want of a positive example"

    def sums(self, truth: Labels, predicted: Array) -> Array:
        """Gives hits, positives and predicted positives."""
        return (class_counts if self.values == "class" else binary_counts)(truth, predicted)


class BinaryF1(_Counted):
    name, title, values = "f1", "F1", "binary"

    def terms(self, totals: Array) -> tuple[Array, Array, Array]:
        hits, positives, claimed = totals
        return 2 * hits, positives + claimed, positives


class MacroF1(BinaryF1):
    title, values = "Macro F1", "class"
    class_title, total_title = BinaryF1.title, "Macro F1"


class WeightedF1(BinaryF1):
    """Each class's F1 counts as often as the class occurs."""

    name, title, values = "weighted_f1", "Weighted F1", "class"
    is_class_mean = False
    class_title = BinaryF1.title

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        _, positives, _ = totals
        weighted = np.nan_to_num(self.by_class(totals)) * positives
        return divided(weighted.sum(axis=0), positives.sum(axis=0))


class Recall(_Counted):
    name, title, values = "recall", "Classification rate", "class"
    is_linear = True


class Accuracy(Recall):
    """The share of right answers. A class's score is still its own rate."""

    name, title = "accuracy", "Accuracy"
    is_class_mean = False
    class_title = Recall.title

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        hits, positives, _ = totals.sum(axis=1)
        return divided(hits, positives)

    def averaged_over_videos(self, sums: Array) -> tuple[Metric, Array]:
        _, rows, _ = sums.sum(axis=1)
        return self, sums / np.maximum(rows, 1)


class Kappa(Recall):
    """Cohen's kappa: accuracy beyond chance. A class's score is still its own rate."""

    name, title = "kappa", "Cohen's kappa"
    bounds = (-1, 1)
    is_class_mean = is_linear = False
    class_title = Recall.title

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        hits, positives, claimed = totals.astype(np.float64)
        rows, by_chance = positives.sum(axis=0), (positives * claimed).sum(axis=0)
        truth_varies = np.count_nonzero(positives, axis=0) > 1
        return divided(rows * hits.sum(axis=0) - by_chance, rows * rows - by_chance, truth_varies)
