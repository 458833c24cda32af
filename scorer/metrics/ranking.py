"""Metrics for binary values that ask only how well confidences order the rows.

These metrics cannot be added up over videos. But each row has an influence value, which says how
much it moves the score (for AUC, see DeLong and others, 1988). The influence values add up to the
exact score, so intervals and tests use them in place of sums. They are valid only among the rows
that were ranked together.
"""

from abc import abstractmethod
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.base import Array, Labels, Ratio


class Ranking(Ratio):
    values = "binary"
    undefined = "because the truth never varies"
    is_linear = True
    needs_confidences = True

    def sums(self, truth: Labels, predicted: Array) -> Array:
        return self.sums_among(truth, predicted, [slice(None)])

    def sums_among(
        self, truth: Labels, confidences: Array, groups: Iterable[Array | slice]
    ) -> Array:
        """Ranks each group of rows by itself. Gives each video's influence value and positives."""
        influences, counted = np.zeros(confidences.shape), np.zeros(confidences.shape, np.bool_)
        for group in groups:
            for target, scored in enumerate(truth.scored):
                rows = _narrowed(group, scored)
                positive = truth.values[target, rows]
                if positive.any() and not positive.all():
                    influences[target, rows] = self._by_row(confidences[target, rows], positive)
                    counted[target, rows] = positive
        return np.array([truth.sum_by_video(influences), truth.sum_by_video(counted)])

    def _by_row(self, confidences: Array, positive: Array) -> Array:
        order, rising = _sorted(confidences)
        positive = positive[order]
        # Equal confidences share a level.
        starts = np.flatnonzero(np.append(True, rising[1:] != rising[:-1]))
        sizes = np.diff(starts, append=len(order))
        positives = np.diff(positive.cumsum()[starts + sizes - 1], prepend=0)
        of_negative, of_positive = self.influence_values(sizes - positives, positives)
        found = np.empty(len(order))
        found[order] = np.where(positive, of_positive.repeat(sizes), of_negative.repeat(sizes))
        return found

    @abstractmethod
    def influence_values(self, negatives: Array, positives: Array) -> tuple[Array, Array]:
        """Gives the influence value of a negative and of a positive row at each confidence.

        The arguments count the rows at each distinct confidence, in rising order. The values are
        scaled to add up to the score times the number of positives.
        """

    def score(self, totals: Array, zeros: int = 0) -> float | None:
        """Drops the last digits, which depend on the order of adding, so that equal scores tie."""
        found = super().score(totals, zeros)
        return None if found is None else round(found, 12) + 0.0


def _sorted(values: Array) -> tuple[Array, Array]:
    """Gives `argsort` and the sorted values, three times as fast as `argsort` itself.

    It sorts whole numbers that hold a value's leading bits and then its position. Only values that
    are nearly equal can then be out of order, and a second sort mends those.
    """
    bits, mask = values.astype(np.float64).view(np.int64), 2 ** len(values).bit_length() - 1
    bits ^= (bits >> 63) & (2**63 - 1)  # a negative float's bits run backwards
    bits &= ~mask
    bits |= np.arange(len(values))
    bits.sort()
    order = bits & mask
    rising = values[order]
    if (rising[1:] < rising[:-1]).any():
        order = order[np.argsort(rising, kind="stable")]
        rising = values[order]
    return order, rising


def _narrowed(group: Array | slice, scored: Array) -> Array | slice:
    """Picks a group's scored rows. It stays a slice where it can, which saves copying them."""
    if not isinstance(group, slice):
        return np.flatnonzero(group & scored)
    own = scored[group]
    return group if own.all() else np.flatnonzero(own) + (group.start or 0)


class Auc(Ranking):
    name, title = "auc", "AUC"
    in_full = "the area under the ROC curve"

    def influence_values(self, negatives: Array, positives: Array) -> tuple[Array, Array]:
        outranked = (negatives.cumsum() - negatives / 2) / negatives.sum()
        positives_above = positives.sum() - positives.cumsum() + positives / 2
        return (positives_above - (outranked * positives).sum()) / negatives.sum(), outranked


class AveragePrecision(Ranking):
    name, title = "average_precision", "Average precision"

    def influence_values(self, negatives: Array, positives: Array) -> tuple[Array, Array]:
        hits, claimed = (each[::-1].cumsum()[::-1] for each in (positives, positives + negatives))
        precision = hits / claimed
        # A row also counts in the precision of every positive that is no higher than it.
        loss = (positives * precision / claimed).cumsum()
        gain = (positives / claimed).cumsum() - loss
        return -loss, precision + gain


def two_afc(positives: NDArray[np.float64], negatives: NDArray[np.float64]) -> float | None:
    """Gives the chance that a positive row outranks a negative one, ties counting half.

    That is AUC. As a detail needs no influence values, this takes a fraction of the time.

    >>> two_afc(np.array([0.9, 0.5]), np.array([0.5, 0.1]))
    0.875
    """
    if not (len(positives) and len(negatives)):
        return None
    (levels, counts), negatives = np.unique(positives, return_counts=True), np.sort(negatives)
    below = negatives.searchsorted(levels)
    is_tied = negatives.take(below, mode="clip") == levels
    ties = negatives.searchsorted(levels[is_tied], "right") - below[is_tied]
    wins = below @ counts + ties @ counts[is_tied] / 2
    return float(wins / (len(positives) * len(negatives)))
