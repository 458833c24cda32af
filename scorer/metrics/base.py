"""The base of all metrics. A metric reduces each video to a few sums, and scores their total.

Partitions, intervals and paired tests only ever add up such sums, so they serve every metric.
"""

import math
from abc import ABC, abstractmethod
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.matching import EventTable

Array = NDArray[Any]
AVERAGE = "Average"


class Labels(Protocol):
    """What a metric may use of a truth. `Truth` explains each."""

    @property
    def rules(self) -> Any: ...
    @property
    def values(self) -> Array: ...
    @property
    def scored(self) -> Array: ...
    @property
    def positives(self) -> Array: ...
    @property
    def support(self) -> Array: ...
    @property
    def events(self) -> EventTable: ...
    def sum_by_video(self, cells: Array) -> Array: ...
    def count_by_video(self, codes: Array, size: int) -> Array: ...


class Metric(ABC):
    """Give a subclass `name`, `title`, `values`, `sums` and `by_class`. The rest is optional.

    `sums` are statistics x classes x videos. `totals` are statistics x classes, perhaps with
    further axes. `zeros` is how many undefined classes count as 0 in the mean.
    """

    name: str
    title: str
    in_full = ""  # what the title stands for, if it is an abbreviation
    values: str
    bounds: tuple[float | None, float | None] = (0, 1)
    higher_is_better = True
    # Why a class can lack a score. Leave it empty if such a class does not affect the overall
    # score.
    undefined = "for want of an annotated label"
    is_class_mean = True
    # True if the predictions move the score only through the first statistic, and in proportion
    # to it. A leaderboard then keeps one number for each video.
    is_linear = False
    needs_confidences = False  # if true, `sums` gets them in place of the answers
    needs_classes = False  # if true, predicted events must have one

    @property
    def class_title(self) -> str:
        """What the scores by class are called."""
        return self.title

    @property
    def total_title(self) -> str:
        """What the overall score is called under them."""
        return AVERAGE if self.is_class_mean else self.title

    @abstractmethod
    def sums(self, truth: Labels, predicted: Array) -> Array:
        """Reduces each video to a few sums. Cells outside `truth.scored` must have no effect."""

    @abstractmethod
    def by_class(self, totals: Array) -> Array:
        """Gives each class's score, or NaN where it is undefined."""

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

    def has_examples(self, sums: Array) -> Array:
        """Tells, as classes x videos, which videos a class's score rests on."""
        return np.asarray(sums.any(axis=0))

    def averaged_over_videos(self, sums: Array) -> tuple["Metric", Array]:
        """Gives the metric and sums whose total is the mean of the videos' own scores."""
        scores = self.by_class(sums)
        own = [np.broadcast_to(self.overall(sums), scores.shape)] if not self.is_class_mean else []
        statistics = [(np.nan_to_num(each), ~np.isnan(each)) for each in [*own, scores]]
        return _MeanOfVideos(self), np.concatenate(statistics)


class Ratio(Metric):
    """A metric whose class score is one sum over another."""

    def terms(self, totals: Array) -> tuple[Array, Array, Array]:
        """Gives the numerator, the denominator, and the examples that the score rests on."""
        return totals[0], totals[1], totals[1]

    def by_class(self, totals: Array) -> Array:
        numerators, denominators, support = self.terms(totals)
        return divided(numerators, denominators, support > 0)

    def score(self, totals: Array, zeros: int = 0) -> float | None:
        """Works out a mean of counts as a fraction and rounds it once, so equal scores tie."""
        if totals.dtype.kind == "f" or not self.is_class_mean:
            return super().score(totals, zeros)
        rows = zip(*(term.tolist() for term in self.terms(totals)), strict=True)
        ratios = [(top, bottom) for top, bottom, support in rows if support]
        common: int = math.prod(bottom for _, bottom in ratios)
        total: int = sum(top * common // bottom for top, bottom in ratios)
        return total / (common * (len(ratios) + zeros)) if ratios else None

    def by_video(self, sums: Array) -> Array:
        numerators, denominators, _ = self.terms(sums.sum(axis=1))
        return divided(numerators, denominators)

    def has_examples(self, sums: Array) -> Array:
        _, _, support = self.terms(sums)
        return support > 0


class _MeanOfVideos(Ratio):
    """The mean of the videos' own scores under another metric.

    The last two sums are a video's score by class, and whether it has one. If the overall score is
    not the mean of the classes, two such sums for the overall score come first.
    """

    is_linear = True

    def __init__(self, metric: Metric) -> None:
        self.bounds, self.is_class_mean = metric.bounds, metric.is_class_mean

    def terms(self, totals: Array) -> tuple[Array, Array, Array]:
        return totals[-2], totals[-1], totals[-1]

    def overall(self, totals: Array, zeros: int = 0) -> Array:
        if self.is_class_mean:
            return super().overall(totals, zeros)
        return divided(totals[0, 0], totals[1, 0])

    def sums(self, truth: Labels, predicted: Array) -> Array:
        raise TypeError("These sums come from `Metric.averaged_over_videos`.")


def divided(top: Array, bottom: Array, where: Array | None = None) -> Array:
    """Divides, with NaN where `bottom` is 0 or, if it is given, outside `where`."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(bottom != 0 if where is None else where, top / bottom, np.nan)


def or_none(value: float) -> float | None:
    return None if math.isnan(value) else value
