"""The official numbers of one submission: its score, its JSON and its profile."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.partitions import breakdown_of, partition_title
from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.metrics import Metric, metrics_for
from scorer.metrics.base import Array, or_none
from scorer.scoring.details import Detail, confusion_detail, two_afc_detail
from scorer.scoring.result_json import (
    CONFUSION,
    TWO_AFC,
    Json,
    detail_json,
    metric_json,
    partition_notes,
)
from scorer.statistics.intervals import bootstrap_interval
from scorer.statistics.profiles import stored_profile
from scorer.statistics.video_sums import VideoSums


class Scoring:
    """Scores predictions against a truth. All but `score` is worked out only when asked for."""

    def __init__(self, truth: Truth, predictions: Predictions) -> None:
        if predictions.manifest.digest != truth.manifest.digest:
            raise ValueError("The predictions were read for other videos or other rules.")
        self.truth, self.predictions, self.rules = truth, predictions, truth.rules
        self.metric = self.rules.ranked_by
        self._sums: dict[Callable[..., Array], Array] = {}
        self._two_afc: dict[str, Detail] = {}  # by partition, since it sorts every row
        self.video_sums = self.sums_of(self.metric)
        self.signature = truth.manifest.signature
        self.score = self.video_sums.score() or 0.0

    def __repr__(self) -> str:
        return f"Result(score={self.score!r}, signature={self.signature!r})"

    def pooled_sums(self, metric: Metric) -> Array:
        """Reduces each video to a metric's sums. Metrics that share their sums share the work."""
        method = type(metric).sums
        if method not in self._sums:
            self._sums[method] = metric.sums(self.truth, self.predictions.values)
        return self._sums[method]

    def sums_of(self, metric: Metric) -> VideoSums:
        """Gives a metric's sums under the track's rules on averaging and absent classes."""
        return VideoSums.under(self.rules, metric, self.pooled_sums(metric))

    def class_intervals(self, sums: VideoSums) -> list[list[float] | None] | None:
        """Gives each class's interval by the metric's formula, where rows are independent."""
        return self.metric.class_intervals(sums.totals) if self.rules.unit == "video" else None

    def to_dict(self) -> Json:
        """Gives the result as JSON, which says itself what its numbers are."""
        partitions = {name: self._partition(name, at) for name, at in self.truth.members.items()}
        metric = metric_json(self.metric)
        notes = list(self.truth.notes)
        for name, partition in partitions.items():
            notes += partition_notes(partition, metric) + self._further_notes(name, partition)
        details = [detail_json(metric) for metric in self._other_metrics]
        if self.predictions.has_confidences:
            details.append(dict(TWO_AFC))
        if self.rules.values == "class":
            details.append(dict(CONFUSION))
        return {
            "task": self.rules.track,
            "score": self.score,
            "interval": list(partitions["overall"]["interval"] or (0.0, 0.0)),
            "partitions": partitions,
            "signature": self.signature,
            "notes": notes,
            "metric": metric,
            "class_heading": self.rules.kind.class_heading,
            "details": details,
        }

    @cached_property
    def _other_metrics(self) -> dict[Metric, VideoSums]:
        """The other metrics for these values. FERA 2011's results have none."""
        others = metrics_for(self.rules.values).values() if self.rules.other_metrics else []
        return {other: self.sums_of(other) for other in others if other is not self.metric}

    def _partition(self, name: str, videos: NDArray[np.bool_]) -> Json:
        sums = self.video_sums.only(videos)
        columns: dict[str, list[Any]] = {"score": sums.class_scores()}
        if intervals := self.class_intervals(sums):
            columns["interval"] = intervals
        details = self._details(name, videos)
        columns |= {key: detail.by_class for key, detail in details.items() if detail.by_class}
        return {
            "title": partition_title(name),
            "breakdown": breakdown_of(name),
            "score": sums.score(),
            "interval": bootstrap_interval(sums),
            "videos": sums.sums.shape[2],
            "classes": {
                label: {key: column[at] for key, column in columns.items()}
                for at, label in enumerate(self.rules.classes)
            },
            **{key: detail.overall for key, detail in details.items()},
        }

    def _details(self, name: str, videos: NDArray[np.bool_]) -> dict[str, Detail]:
        details = {}
        for metric, all_sums in self._other_metrics.items():
            sums = all_sums.only(videos)
            by_class = sums.class_scores() if metric.is_class_mean else None
            details[metric.name] = Detail(sums.score(), by_class)
        if self.rules.kind.takes_confidences:
            if name not in self._two_afc:
                self._two_afc[name] = two_afc_detail(self.truth, self.predictions, videos)
            details[TWO_AFC["key"]] = self._two_afc[name]
        if self.rules.values == "class":
            details[CONFUSION["key"]] = confusion_detail(self.truth, self.predictions, videos)
        return details

    def _further_notes(self, name: str, partition: Json) -> list[str]:
        """Names the classes that count as 0, and those that have a score but no 2AFC."""
        notes, title = [], partition["title"]
        is_zeroed = np.zeros(len(self.rules.classes), np.bool_)
        if self.video_sums.absent_is_zero:
            is_zeroed = self.video_sums.only(self.truth.members[name]).zeroed
        zeroed = [self.rules.classes[at] for at in np.flatnonzero(is_zeroed)]
        if zeroed:
            notes.append(f"{title}: counted as 0 {self.metric.undefined}: {', '.join(zeroed)}.")
        if self.predictions.has_confidences:
            constant = [
                label
                for label, found in partition["classes"].items()
                if found["two_afc"] is None and found["score"] is not None and label not in zeroed
            ]
            if constant:
                notes.append(
                    f"{title}: no 2AFC for want of a negative example: {', '.join(constant)}."
                )
        return notes

    def per_video(self) -> dict[str, float | None]:
        """Gives each video's score over all its classes. It reveals labels: for organisers only."""
        scores = self.metric.by_video(self.pooled_sums(self.metric))
        return dict(zip(self.truth.manifest.videos, map(or_none, scores.tolist()), strict=True))

    @cached_property
    def profile(self) -> NDArray[np.float32]:
        """Each video's share of the score. It sums to the score, and reveals labels."""
        return self._profile_from(self.video_sums.metric.cautious_shares)

    def stored_profile(self) -> bytes:
        """Gives all that `tied_with_leader` needs. It reveals labels, like `per_video`."""
        # FERA's boards may also hold profiles of version 1.0: first-order shares of every video.
        shares = self._profile_from(self.video_sums.metric.shares)
        return stored_profile(
            shares, self.video_sums, keep_every_share=not self.rules.other_metrics
        )

    def _profile_from(self, shares_of: Callable[[Array, Array], Array]) -> NDArray[np.float32]:
        videos = self.video_sums
        shares = shares_of(videos.sums, self.truth.support)
        return videos.metric.profile(shares, videos.sums, videos.zeros)
