"""One metric's per-video sums under a track's rules, and the scores that follow from them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.base import Array, Metric, or_none
from scorer.metrics.weighted_sum import Term, WeightedSum
from scorer.rules.rules import Rules

SEED = 2011


@dataclass(frozen=True, eq=False)
class VideoSums:
    metric: Metric
    sums: Array  # statistics x classes x videos
    absent_is_zero: bool

    @classmethod
    def under(cls, rules: Rules, metric: Metric, sums: Array) -> "VideoSums":
        if rules.average == "videos":
            metric, sums = metric.averaged_over_videos(sums)
        return cls(metric, sums, rules.absent == "zero" and metric.is_class_mean)

    @classmethod
    def joined(cls, subtasks: Sequence["VideoSums"], weights: Sequence[float]) -> "VideoSums":
        """Lays the sums of a track's subtasks end to end, as those of their weighted sum."""
        terms, flattened = [], []
        for subtask, weight in zip(subtasks, weights, strict=True):
            statistics, classes, videos = subtask.sums.shape
            terms.append(Term(subtask.metric, weight, statistics, classes, subtask.zeros))
            flattened.append(subtask.of_scored_classes().reshape(statistics * classes, 1, videos))
        return cls(WeightedSum(terms), np.concatenate(flattened), absent_is_zero=False)

    def of_scored_classes(self) -> Array:
        """Zeroes the sums of the classes without a score, so that rounding cannot give them one."""
        if not self.metric.is_class_mean:
            return self.sums
        return np.asarray(self.sums * ~np.isnan(self.by_class)[:, np.newaxis])

    def only(self, videos: Array) -> "VideoSums":
        """Keeps the videos that a mask or a list of positions picks."""
        return replace(self, sums=self.sums[:, :, videos])

    def merged(self, clusters: Array) -> "VideoSums":
        """Adds up the videos of each cluster. `clusters` gives each video's cluster as a number."""
        order = np.argsort(clusters, kind="stable")
        _, starts = np.unique(clusters[order], return_index=True)
        return replace(self, sums=np.add.reduceat(self.sums.take(order, axis=2), starts, axis=2))

    def in_groups(self, most: int) -> "VideoSums":
        """Deals the videos at random into groups, if there are more than `most`.

        That bounds time and memory, and the groups are as independent as the videos were.
        """
        videos = self.sums.shape[2]
        if videos <= most:
            return self
        order = np.argsort(random_stream().random_raw((videos,)), kind="stable")
        starts = np.arange(most) * videos // most
        return replace(self, sums=np.add.reduceat(self.sums.take(order, axis=2), starts, axis=2))

    @cached_property
    def totals(self) -> Array:
        totals: Array = self.sums.sum(axis=2)
        return totals

    @cached_property
    def by_class(self) -> Array:
        return self.metric.by_class(self.totals)

    @cached_property
    def zeroed(self) -> NDArray[np.bool_]:
        """The classes that never occur in these videos and count as 0."""
        is_absent: NDArray[np.bool_] = np.isnan(self.by_class)
        return is_absent & (self.absent_is_zero and not is_absent.all())

    @property
    def zeros(self) -> int:
        return int(self.zeroed.sum()) if self.absent_is_zero else 0

    def score(self) -> float | None:
        return self._score

    @cached_property
    def _score(self) -> float | None:
        return self.metric.score(self.totals, self.zeros)

    def class_scores(self) -> list[float | None]:
        return list(map(or_none, np.where(self.zeroed, 0, self.by_class).tolist()))

    def scores_of(self, totals: Array) -> Array:
        """Scores resampled totals. A class that a resample happens to miss is left out of it."""
        return self.metric.overall(totals, self.zeros)


def random_stream() -> "np.random.PCG64":
    """Starts the seeded stream. Its raw output is the same in every numpy version."""
    return np.random.PCG64(SEED)
