"""The scores. Each video is reduced to counts, and every score is a ratio of their sums."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.predictions import Predictions
from scorer.truth import Truth


def count(truth: Truth, predictions: Predictions) -> NDArray[np.int32]:
    """Numerators, denominators and positives, as 3 x classes x videos.

    F1 is 2TP over the true and the claimed positives. A classification rate is TP over the true.
    """
    hits = truth.count_by_video(predictions.active & truth.positive)
    if truth.protocol.track == "emotion":
        return np.array([hits, truth.positives, truth.positives])
    claimed = truth.count_by_video(predictions.active & truth.scored)
    return np.array([2 * hits, truth.positives + claimed, truth.positives])


def class_scores(totals: NDArray[Any]) -> NDArray[np.float64]:
    """From summed counts (3 x classes x ...). NaN for a class without a positive example."""
    numerators, denominators, positives = totals
    blank = np.full(numerators.shape, np.nan)
    return np.divide(numerators, denominators, out=blank, where=positives > 0)


def exact_mean(totals: NDArray[Any]) -> float | None:
    """The mean of one set of summed counts, rounded once, so that equal scores tie."""
    ratios = [(top, bottom) for top, bottom, positives in totals.T.tolist() if positives]
    common: int = math.prod(bottom for _, bottom in ratios)
    total: int = sum(top * common // bottom for top, bottom in ratios)
    return total / (common * len(ratios)) if ratios else None


def mean_score(totals: NDArray[Any]) -> NDArray[np.float64]:
    """The plain mean over the classes that have a positive example, or NaN if none has."""
    numerators, denominators, positives = totals
    # A class without positives has a numerator of 0, so it adds nothing.
    ratios = numerators / np.maximum(denominators, 1)
    with np.errstate(invalid="ignore"):
        mean: NDArray[np.float64] = ratios.sum(axis=0) / (positives > 0).sum(axis=0)
    return mean


def two_afc(positives: NDArray[np.float64], negatives: NDArray[np.float64]) -> float | None:
    """The chance that a positive frame outranks a negative one, ties counting half.

    >>> two_afc(np.array([0.9, 0.5]), np.array([0.5, 0.1]))
    0.875
    """
    if not (len(positives) and len(negatives)):
        return None
    positives, negatives = np.sort(positives), np.sort(negatives)
    below = negatives.searchsorted(positives, "left").sum()
    not_above = negatives.searchsorted(positives, "right").sum()
    return float((below + not_above) / (2 * len(positives) * len(negatives)))


def two_afc_by_class(
    truth: Truth, confidences: NDArray[np.float64], videos: NDArray[np.bool_]
) -> list[float | None]:
    frames = np.repeat(videos, np.diff(truth.manifest.bounds))
    return [
        two_afc(values[positive & frames], values[scored & ~positive & frames])
        for values, positive, scored in zip(confidences, truth.positive, truth.scored, strict=True)
    ]


def confusion(truth: Truth, predictions: Predictions, videos: NDArray[np.bool_]) -> list[list[int]]:
    """Predictions in rows, truth in columns."""
    matrix = predictions.active[:, videos].astype(np.int32) @ truth.positive[:, videos].T
    rows: list[list[int]] = matrix.tolist()
    return rows
