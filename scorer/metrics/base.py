"""A metric is per-video sums and a function of their total.

Partitions, intervals and paired tests only ever add up such sums, so they serve every metric.
"""

import math
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scorer.data.truth import Truth

Array = NDArray[Any]


class Metric(ABC):
    """Give a subclass `name`, `title`, `values`, `sums` and `by_class`. The rest is optional.

    `sums` are statistics x classes x videos. `totals` are statistics x classes, perhaps with
    further axes. `zeros` is how many undefined classes count as 0 in the mean.
    """

    name: str
    title: str
    values: str
    bounds: tuple[float | None, float | None] = (0, 1)
    higher_is_better = True
    undefined = "for want of an annotated label"  # why a class can lack a score
    is_class_mean = True
    is_linear = False  # true if, for one truth, the score is a plain sum over the videos
    resampling_type: type[np.floating[Any]] = np.float64

    @property
    def class_title(self) -> str:
        """What the scores by class are called."""
        return self.title

    @property
    def total_title(self) -> str:
        """What the overall score is called under them."""
        return "Average" if self.is_class_mean else self.title

    @abstractmethod
    def sums(self, truth: "Truth", predicted: Array) -> Array:
        """Reduces each video to a few sums. Cells outside `truth.scored` must have no effect."""

    @abstractmethod
    def by_class(self, totals: Array) -> Array:
        """Gives each class's score, or NaN where it is undefined."""

    def class_intervals(self, totals: Array) -> list[list[float] | None] | None:
        """Gives each class's 95% interval for independent rows, if there is a formula for it."""
        return None

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        """Gives the mean over the classes, or NaN where none has a score."""
        scores = self.by_class(totals)
        is_defined = ~np.isnan(scores)
        counted = is_defined.sum(axis=0)
        return divided(np.where(is_defined, scores, 0).sum(axis=0), counted + zeros, counted > 0)

    def score(self, totals: Array, zeros: int = 0) -> float | None:
        """Gives `overall` for one set of totals."""
        return or_none(float(self.overall(totals, zeros)))

    def by_video(self, sums: Array) -> Array:
        """Gives each video's score over all its classes."""
        return self.overall(sums)

    def shares(self, sums: Array, weights: Array) -> Array:
        """Splits each class's score among the videos, by what leaving each one out would change.

        `weights` are the scored cells, as classes x videos. An undefined class gives NaN.
        """
        totals = sums.sum(axis=2, keepdims=True)
        scores = self.by_class(totals)
        changes = np.nan_to_num(scores - self.by_class(totals - sums))
        unexplained = scores - changes.sum(axis=1, keepdims=True)
        shares: Array = changes + unexplained * divided(weights, weights.sum(axis=1, keepdims=True))
        return shares

    def cautious_shares(self, sums: Array, weights: Array) -> Array:
        """Gives shares that can be compared between two systems that are far apart."""
        return self.shares(sums, weights)

    def profile(self, shares: Array, sums: Array, zeros: int = 0) -> NDArray[np.float32]:
        """Turns the videos' shares of each class's score into shares of the overall score."""
        shares = shares[~np.isnan(shares[:, 0])]
        profile: Array = shares.sum(axis=0, dtype=np.float32) / max(len(shares) + zeros, 1)
        return profile

    def averaged_over_videos(self, sums: Array) -> tuple["Metric", Array]:
        """Gives the metric and sums whose total is the mean of the videos' own scores."""
        scores = self.by_class(sums)
        return _MeanOfVideos(), np.array([np.nan_to_num(scores), ~np.isnan(scores)])


class Ratio(Metric):
    """A metric whose class score is one sum over another."""

    @abstractmethod
    def terms(self, totals: Array) -> tuple[Array, Array, Array]:
        """Gives the numerator, the denominator, and the examples that the score rests on."""

    def by_class(self, totals: Array) -> Array:
        numerators, denominators, support = self.terms(totals)
        return divided(numerators, denominators, support > 0)

    def score(self, totals: Array, zeros: int = 0) -> float | None:
        """Works out a mean of counts as a fraction and rounds it once, so equal scores tie."""
        if totals.dtype.kind == "f":
            return super().score(totals, zeros)
        rows = zip(*(term.tolist() for term in self.terms(totals)), strict=True)
        ratios = [(top, bottom) for top, bottom, support in rows if support]
        common: int = math.prod(bottom for _, bottom in ratios)
        total: int = sum(top * common // bottom for top, bottom in ratios)
        return total / (common * (len(ratios) + zeros)) if ratios else None

    def by_video(self, sums: Array) -> Array:
        numerators, denominators, _ = self.terms(sums.sum(axis=1))
        return divided(numerators, denominators)

    def shares(self, sums: Array, weights: Array) -> Array:
        totals = sums.sum(axis=2, keepdims=True)
        numerators, denominators, support = self.terms(sums)
        _, all_denominators, all_support = self.terms(totals)
        # A class's score is shared among the videos that show it. Shared evenly, a class that
        # rests on one video would count as evidence from all of them.
        surplus = divided(support, all_support) - divided(denominators, all_denominators)
        shares: Array = divided(numerators, all_denominators) + self.by_class(totals) * surplus
        return shares


class _MeanOfVideos(Ratio):
    is_linear = True

    def sums(self, truth: "Truth", predicted: Array) -> Array:
        raise TypeError("These sums come from `Metric.averaged_over_videos`.")

    def terms(self, totals: Array) -> tuple[Array, Array, Array]:
        scores, videos = totals
        return scores, videos, videos


def divided(top: Array, bottom: Array, where: Array | None = None) -> Array:
    """Divides, with NaN where `bottom` is 0 or, if it is given, outside `where`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(bottom != 0 if where is None else where, top / bottom, np.nan)


def or_none(value: float) -> float | None:
    return None if math.isnan(value) else value
