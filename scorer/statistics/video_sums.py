"""One metric's per-video sums under a track's rules, and the scores that follow from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.base import Array, Metric, or_none
from scorer.rules.rules import Rules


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

    def only(self, videos: Array) -> "VideoSums":
        """Keeps the videos that a mask or a list of positions picks."""
        return replace(self, sums=self.sums[:, :, videos])

    @cached_property
    def totals(self) -> Array:
        totals: Array = self.sums.sum(axis=2)
        return totals

    @cached_property
    def _by_class(self) -> Array:
        return self.metric.by_class(self.totals)

    @cached_property
    def zeroed(self) -> NDArray[np.bool_]:
        """The classes that never occur in these videos and count as 0."""
        is_absent: NDArray[np.bool_] = np.isnan(self._by_class)
        return is_absent & (self.absent_is_zero and not is_absent.all())

    @property
    def zeros(self) -> int:
        return int(self.zeroed.sum()) if self.absent_is_zero else 0

    def score(self) -> float | None:
        return self.metric.score(self.totals, self.zeros)

    def class_scores(self) -> list[float | None]:
        return list(map(or_none, np.where(self.zeroed, 0, self._by_class).tolist()))

    def scores_of(self, totals: Array) -> Array:
        """Scores resampled totals. A class that a resample merely misses is left out of it."""
        return self.metric.overall(totals, self.zeros)
