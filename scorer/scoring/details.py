"""What a result shows beside its score: 2AFC, average precision and the confusion matrix."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.metrics.ranking import two_afc
from scorer.metrics.thresholds import counts_by_cut


class Detail(NamedTuple):
    """One detail of one partition: a number or a matrix, and perhaps a number for each class."""

    overall: Any
    by_class: list[float | None] | None = None


def two_afc_detail(truth: Truth, predictions: Predictions, videos: NDArray[np.bool_]) -> Detail:
    if predictions.confidences is None:
        return Detail(None, [None] * len(truth.rules.classes))
    rows = truth.by_row(videos)
    targets = zip(predictions.confidences, truth.values, truth.scored, strict=True)
    # Where a mask changes often, `compress` is several times as fast as indexing with it.
    scores = [
        two_afc(own.compress(positive & rows), own.compress(scored & ~positive & rows))
        for own, positive, scored in targets
    ]
    return _with_mean(scores)


def average_precision_detail(
    truth: Truth, predictions: Predictions, videos: NDArray[np.bool_]
) -> Detail:
    assert predictions.confidences is not None
    every_scored = np.broadcast_to(
        truth.scored & truth.by_row(videos), predictions.confidences.shape
    )
    scores: list[float | None] = []
    for values, positive, scored in zip(
        predictions.confidences, truth.positive, every_scored, strict=True
    ):
        _, hits, claimed = counts_by_cut(values[scored], positive[scored])
        scores.append(float(np.mean(hits / claimed)) if len(hits) else None)
    return _with_mean(scores)


def _with_mean(scores: list[float | None]) -> Detail:
    known = [score for score in scores if score is not None]
    return Detail(math.fsum(known) / len(known) if known else None, scores)


def confusion_detail(truth: Truth, predictions: Predictions, videos: NDArray[np.bool_]) -> Detail:
    """Counts the answers, with predictions in rows and the truth in columns."""
    size = len(truth.rules.classes)
    cells = predictions.values[0].astype(np.uint16) * size + truth.values[0]
    counts = np.bincount(cells[truth.by_row(videos) & truth.scored[0]], minlength=size * size)
    return Detail(counts.reshape(size, size).tolist())
