"""Scoring a submission, and all that can be said about its result."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer import metrics
from scorer.intervals import bootstrap_interval, wilson_interval
from scorer.predictions import Predictions, read_predictions
from scorer.protocol import PARTITIONS
from scorer.reading.sources import Source
from scorer.truth import Truth


class Result:
    """`score` is worked out at once; intervals, 2AFC and the rest only when asked for."""

    def __init__(self, truth: Truth, predictions: Predictions) -> None:
        if predictions.manifest.digest != truth.manifest.digest:
            raise ValueError("The predictions were read for other videos or another protocol.")
        self._truth, self._predictions = truth, predictions
        self._counts = metrics.count(truth, predictions)
        self.signature = truth.manifest.signature
        self.score = metrics.exact_mean(self._counts.sum(axis=2)) or 0.0

    def __repr__(self) -> str:
        return f"Result(score={self.score!r}, signature={self.signature!r})"

    def to_dict(self) -> dict[str, Any]:
        partitions = {name: self._partition(at) for name, at in self._truth.members.items()}
        return {
            "task": self._truth.protocol.track,
            "score": self.score,
            "interval": list(partitions["overall"]["interval"] or (0.0, 0.0)),
            "partitions": partitions,
            "signature": self.signature,
            "notes": [*self._truth.notes, *self._notes(partitions)],
        }

    def _partition(self, videos: NDArray[np.bool_]) -> dict[str, Any]:
        truth, predictions, counts = self._truth, self._predictions, self._counts[:, :, videos]
        totals = counts.sum(axis=2)
        scores = [None if math.isnan(x) else x for x in metrics.class_scores(totals).tolist()]
        extras: list[Any]
        if truth.protocol.track == "emotion":
            key, extras = "interval", list(map(wilson_interval, *totals[:2].tolist()))
            summary: dict[str, Any] = {"confusion": metrics.confusion(truth, predictions, videos)}
        else:
            key, extras = "two_afc", [None] * len(scores)
            if predictions.confidences is not None:
                extras = metrics.two_afc_by_class(truth, predictions.confidences, videos)
            summary = {"two_afc": _mean(extras)}
        classes = zip(truth.protocol.classes, scores, extras, strict=True)
        return {
            "score": metrics.exact_mean(totals),
            "interval": bootstrap_interval(counts),
            "videos": counts.shape[2],
            "classes": {name: {"score": value, key: extra} for name, value, extra in classes},
            **summary,
        }

    def _notes(self, partitions: dict[str, Any]) -> list[str]:
        notes = []
        for name, partition in partitions.items():
            title, classes = PARTITIONS[name], partition["classes"]
            absent = [label for label, found in classes.items() if found["score"] is None]
            constant = [
                label
                for label, found in classes.items()
                if self._predictions.has_confidences and found["two_afc"] is None
                if label not in absent
            ]
            if not partition["videos"]:
                notes.append(f"{title}: there are no such videos, so there is no score.")
            elif absent:
                notes.append(
                    f"{title}: left out of the mean for want of a positive example:"
                    f" {', '.join(absent)}."
                )
            if constant:
                notes.append(
                    f"{title}: no 2AFC for want of a negative example: {', '.join(constant)}."
                )
        return notes

    def per_video(self) -> dict[str, float | None]:
        """Each video's score over all its classes. It reveals labels: for organisers only."""
        numerators, denominators, _ = self._counts.sum(axis=1).tolist()
        rows = zip(self._truth.manifest.videos, numerators, denominators, strict=True)
        return {video: top / bottom if bottom else None for video, top, bottom in rows}

    @cached_property
    def profile(self) -> NDArray[np.float32]:
        """Each video's share of the score, to first order. It sums to the score.

        Two profiles are all that the paired test needs. They reveal labels, like `per_video`.
        """
        counts = self._counts[:, self._counts[2].any(axis=1)]
        totals = counts.sum(axis=2, keepdims=True)
        numerators, denominators, positives = counts / totals[[1, 1, 2]]
        # A class's score is shared among the videos that show it, by their positives. Shared
        # evenly, a class that rests on one video would count as evidence from all of them.
        shares = numerators + metrics.class_scores(totals) * (positives - denominators)
        profile: NDArray[np.float32] = shares.sum(axis=0, dtype=np.float32) / max(len(shares), 1)
        return profile


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return math.fsum(known) / len(known) if known else None


def score(truth: Truth, source_or_predictions: Source | Predictions) -> Result:
    """Scores files or parsed predictions. Raises `Refused` if the files cannot be read.

    >>> from scorer import make_predictions, make_truth
    >>> truth = make_truth("emotion", {"a": "joy", "b": "joy", "c": "fear"})
    >>> score(truth, make_predictions(truth.manifest, {"a": "joy", "b": "fear", "c": "fear"})).score
    0.75
    """
    if isinstance(source_or_predictions, Predictions):
        return Result(truth, source_or_predictions)
    return Result(truth, read_predictions(truth.manifest, source_or_predictions))
