"""Scores one submission, and gives the result as a number, as JSON and as sums for tests."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.partitions import breakdown_of, partition_title
from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.metrics import Metric, metrics_for
from scorer.metrics.base import Array, or_none
from scorer.metrics.counts import Recall
from scorer.metrics.ranking import Auc, Ranking
from scorer.scoring.details import (
    Detail,
    average_precision_detail,
    confusion_detail,
    two_afc_detail,
)
from scorer.scoring.resampling import (
    FEWEST_SUBJECTS,
    Resample,
    count_subjects,
    resampled_people,
    unit_for,
    with_note,
)
from scorer.scoring.result_json import (
    AVERAGE_PRECISION,
    CONFUSION,
    TWO_AFC,
    Json,
    detail_json,
    metric_json,
    partition_notes,
)
from scorer.statistics.intervals import (
    Interval,
    jackknife_class_intervals,
    jackknife_interval,
    wilson_interval,
)
from scorer.statistics.ties import stored_profile
from scorer.statistics.video_sums import VideoSums


class Scoring:
    """Scores predictions against a truth. All but `score` is worked out only when asked for.

    `score` is None if no class has one, which depends on the labels alone. In a track with
    subtasks, `by_subtask` holds each subtask's own result.
    """

    def __init__(
        self, truth: Truth, predictions: Predictions, resample: Resample | None = None
    ) -> None:
        if truth.decoys and predictions.manifest.digest == truth.asked.digest:
            predictions = Predictions.gathered(truth.manifest, [predictions])
        if predictions.manifest.digest != truth.manifest.digest:
            raise ValueError("The predictions were read for other videos or other rules.")
        if resample is not None:
            unit_for(resample, count_subjects(truth))
        self.truth, self.predictions, self.rules = truth, predictions, truth.rules
        if resample is None and truth.subjects:
            resample = self.rules.resample
        self.metric, self.resample = self.rules.ranked_by, resample
        self._sums: dict[object, Array] = {}
        self._two_afc: dict[str, Detail] = {}  # by partition, since it sorts every row
        self.by_subtask = {
            name: type(self)(own, predictions.by_subtask[name], resample)
            for name, own in truth.by_subtask.items()
        }
        self.video_sums = self.sums_of(self.metric)
        # The signature covers the decoys too. Otherwise it would let anyone test a guess at them.
        sources = (f"|metric:{metric.source}" for metric in self.rules.own_metrics)
        self.signature = truth.asked.signature + "".join(sources)
        self.score = self.video_sums.score()

    def __repr__(self) -> str:
        return f"Result(score={self.score!r}, signature={self.signature!r})"

    def sums_by_video(self, metric: Metric) -> Array:
        """Gives the sums from which each video's own score follows."""
        confidences = self.predictions.confidences
        if isinstance(metric, Ranking) and confidences is not None:
            # A single row has no order.
            spans = self.truth.manifest.spans.values() if self.rules.unit == "frame" else []
            return metric.sums_among(self.truth, confidences, spans)
        return self._pooled_sums(metric)

    def _pooled_sums(self, metric: Metric) -> Array:
        """Reduces each video to a metric's sums. Metrics that share their sums share the work."""
        predictions = self.predictions
        given = predictions.confidences if metric.needs_confidences else predictions.values
        key = metric if metric.needs_confidences else type(metric).sums
        if key not in self._sums:
            assert given is not None
            self._sums[key] = metric.sums(self.truth, given)
        return self._sums[key]

    def sums_of(self, metric: Metric, videos: Array | None = None) -> VideoSums:
        """Gives a metric's sums under the track's rules. `videos` is a mask that picks a subset."""
        if self.by_subtask:
            subtasks = [
                subtask.sums_of(subtask.metric, videos) for subtask in self.by_subtask.values()
            ]
            return VideoSums.joined(subtasks, [subtask.weight for subtask in self.rules.parts])
        is_subset = videos is not None and not videos.all()
        confidences = self.predictions.confidences
        if self.rules.average == "videos":
            sums = self.sums_by_video(metric)
        elif isinstance(metric, Ranking) and is_subset:
            assert videos is not None and confidences is not None
            sums = metric.sums_among(self.truth, confidences, [self.truth.by_row(videos)])
        else:
            sums = self._pooled_sums(metric)
        return VideoSums.under(self.rules, metric, sums[:, :, videos] if is_subset else sums)

    def unit(self, videos: Array | None = None) -> Resample:
        """Tells whether people or videos are resampled. `videos` is a mask that picks a subset."""
        if videos is None or self._unit == "videos":  # a subset never has more people
            return self._unit
        return unit_for(self.resample, count_subjects(self.truth, videos))

    @cached_property
    def _unit(self) -> Resample:
        return unit_for(self.resample, count_subjects(self.truth))

    def clustered(self, sums: VideoSums, videos: Array | None = None) -> VideoSums:
        """Adds up each person's videos if people are resampled. `videos` masks those in `sums`."""
        subjects = self.truth.subject_numbers
        if subjects is None or self.unit(videos) == "videos":
            return sums
        return sums.merged(subjects if videos is None else subjects[videos])

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        """The score's 95% interval. It is None if there is no score, or only one video."""
        found = jackknife_interval(self.clustered(self.video_sums))
        return (found[0], found[1]) if found else None

    def class_intervals(self, sums: VideoSums, videos: Array | None = None) -> list[Interval]:
        """Gives each class's 95% interval."""
        if self.by_subtask:  # each has the bounds of its own metric
            subtasks = self.by_subtask.values()
            own = (
                subtask.clustered(subtask.sums_of(subtask.metric, videos), videos)
                for subtask in subtasks
            )
            return list(map(jackknife_interval, own))
        if self._has_class_rates and self.unit(videos) == "videos":
            hits, positives, _ = sums.totals.tolist()
            return list(map(wilson_interval, hits, positives))
        return jackknife_class_intervals(self.clustered(sums, videos))

    @property
    def _has_class_rates(self) -> bool:
        return isinstance(self.metric, Recall) and self.rules.unit == "video"

    def resampling(self) -> Json:
        """Says for whom the interval holds. With few people, it gives the range of their scores."""
        count = count_subjects(self.truth)
        found = {"unit": self.unit(), "few_subjects": False, "subjects": count}
        ends = None
        if count and count < FEWEST_SUBJECTS:
            own = [self.sums_of(self.metric, videos).score() for videos in self.truth.subject_masks]
            if known := [score for score in own if score is not None]:
                ends = [min(known), max(known)]
            found["few_subjects"] = True
        return with_note(found | {"subject_scores": ends})

    def to_dict(self) -> Json:
        """Gives the result as JSON, which says itself what its numbers are."""
        partitions = {name: self._partition(name, at) for name, at in self.truth.members.items()}
        metric = metric_json(self.metric)
        notes = list(self.truth.notes)
        for name, partition in partitions.items():
            notes += partition_notes(partition, metric) + self._further_notes(name, partition)
        details = [detail_json(metric) for metric in self._other_metrics]
        if self._shows_two_afc and self.predictions.has_confidences:
            details.append(dict(TWO_AFC))
        if self._shows_average_precision:
            details.append(dict(AVERAGE_PRECISION))
        if self.rules.values == "class":
            details.append(dict(CONFUSION))
        found = {
            "task": self.rules.track,
            "score": self.score,
            "interval": partitions["overall"]["interval"],
            "resampling": self.resampling(),
            "partitions": partitions,
            "signature": self.signature,
            "notes": notes,
            "metric": metric,
            "class_heading": self.rules.kind.class_heading,
            "details": details,
        }
        if self.by_subtask:
            signed = {"signature": self.signature}  # a subtask's own would give the decoys away
            found["parts"] = [
                {"name": subtask.name, "weight": subtask.weight, "result": own.to_dict() | signed}
                for subtask, own in zip(self.rules.parts, self.by_subtask.values(), strict=True)
            ]
        return found

    @cached_property
    def _other_metrics(self) -> list[Metric]:
        """The other metrics of the answers, if there are any. FERA 2011's results have none."""
        others = metrics_for(self.rules.values).values() if self.rules.other_metrics else []
        if self.metric.needs_confidences:
            return []
        others = [one for one in others if self.metric.needs_classes or not one.needs_classes]
        return [one for one in others if one is not self.metric and not one.needs_confidences]

    @property
    def _shows_two_afc(self) -> bool:
        """Whether to show 2AFC. It equals AUC, so a track that is ranked by AUC leaves it out."""
        return self.rules.values == "binary" and not isinstance(self.metric, Auc)

    @property
    def _shows_average_precision(self) -> bool:
        has_probabilities = self.rules.values == "class" and self.predictions.has_confidences
        return self.rules.other_metrics and (has_probabilities or isinstance(self.metric, Auc))

    def _partition(self, name: str, videos: NDArray[np.bool_]) -> Json:
        sums = self.video_sums if name == "overall" else self.sums_of(self.metric, videos)
        columns: dict[str, list[Any]] = {"score": sums.class_scores()}
        if self._has_class_rates:
            columns["interval"] = self.class_intervals(sums, videos)
        details = self._details(name, videos)
        columns |= {key: detail.by_class for key, detail in details.items() if detail.by_class}
        return {
            "title": partition_title(name),
            "breakdown": breakdown_of(name),
            "score": sums.score(),
            "interval": jackknife_interval(self.clustered(sums, videos)),
            "videos": sums.sums.shape[2],
            "classes": {
                label: {key: column[at] for key, column in columns.items()}
                for at, label in enumerate(self.rules.classes)
            },
            **{key: detail.overall for key, detail in details.items()},
        }

    def _details(self, name: str, videos: NDArray[np.bool_]) -> dict[str, Detail]:
        details = {}
        for metric in self._other_metrics:
            sums = self.sums_of(metric, videos)
            by_class = sums.class_scores() if metric.is_class_mean else None
            details[metric.name] = Detail(sums.score(), by_class)
        if self._shows_two_afc:
            if name not in self._two_afc:
                self._two_afc[name] = two_afc_detail(self.truth, self.predictions, videos)
            details[TWO_AFC["key"]] = self._two_afc[name]
        if self._shows_average_precision:
            found = average_precision_detail(self.truth, self.predictions, videos)
            details[AVERAGE_PRECISION["key"]] = found
        if self.rules.values == "class":
            details[CONFUSION["key"]] = confusion_detail(self.truth, self.predictions, videos)
        return details

    def _further_notes(self, name: str, partition: Json) -> list[str]:
        """Notes too few people, the classes that count as 0, and those without a 2AFC."""
        notes, title = [], partition["title"]
        if partition["interval"] and self.unit(self.truth.members[name]) != self.unit():
            notes.append(f"{title}: its interval resamples videos, and holds for its few people.")
        is_zeroed = np.zeros(len(self.rules.classes), np.bool_)
        if self.video_sums.absent_is_zero:
            is_zeroed = self.sums_of(self.metric, self.truth.members[name]).zeroed
        zeroed = [self.rules.classes[at] for at in np.flatnonzero(is_zeroed)]
        if zeroed:
            notes.append(f"{title}: counted as 0 {self.metric.undefined}: {', '.join(zeroed)}.")
        if self._shows_two_afc and self.predictions.has_confidences:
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
        """Gives each video's score over all its classes. It reveals labels: for organisers only.

        F1 and the other ratios add up a video's counts over the classes, since one video seldom
        shows them all. That differs from the mean over the classes that a track ranks by.
        """
        scores = self._video_scores().tolist()
        return dict(zip(self.truth.manifest.videos, map(or_none, scores), strict=True))

    def _video_scores(self) -> Array:
        if self.by_subtask:
            subtasks = zip(self.rules.parts, self.by_subtask.values(), strict=True)
            return np.asarray(
                sum(subtask.weight * own._video_scores() for subtask, own in subtasks)
            )
        return self.metric.by_video(self.sums_by_video(self.metric))

    def stored_profile(self) -> bytes:
        """Packs each cluster's sums for `tied_with_leader`. They reveal labels."""
        people, sizes = resampled_people(self.truth, self.resample), None
        if people:
            sizes = np.bincount(people, self.truth.support.sum(axis=0)).astype(int).tolist()
        return stored_profile(self.clustered(self.video_sums), sizes)
