"""The threshold that gives each target its best F1."""

from typing import Any

import numpy as np

from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.metrics.base import Array
from scorer.metrics.thresholds import best_threshold
from scorer.reading.predictions import read_predictions
from scorer.reading.reader import is_source

USUAL_THRESHOLD = 0.5


def best_thresholds(truth: Truth, confidences: Any) -> dict[str, float]:
    """Finds each target's best threshold exactly, without a grid, on the cells that are scored.

    `confidences` are frames x targets by video, a data frame, or a submission that has some.
    A threshold lies halfway between two confidences. A target that is never active gets 0.5.
    Pass the answer to `score` for other videos. `cross_validate` tells what such tuning is worth.

    >>> from scorer import AuProtocol, make_truth
    >>> truth = make_truth(AuProtocol([1], columns=1), {"a": [0, 0, 1, 1]})
    >>> best_thresholds(truth, {"a": [0.1, 0.25, 0.35, 0.4]})
    {'AU1': 0.3}
    """
    rules, thresholds = truth.rules, {}
    if (rules.values, rules.metric) != ("binary", "f1"):
        raise ValueError("Thresholds are for binary values, such as AUs, that are ranked by F1.")
    videos = truth.by_row(np.arange(len(truth.manifest.videos)))
    by_target = confidences_in(truth, confidences)
    for at, target in enumerate(rules.targets):
        values, positive, scored = by_target[at], truth.values[at], truth.scored[at]
        if not positive.any():
            thresholds[target] = USUAL_THRESHOLD
            continue
        own_videos = videos[scored] if rules.average == "videos" else None
        thresholds[target] = best_threshold(values[scored], positive[scored], own_videos)
    return thresholds


def confidences_in(truth: Truth, given: Any) -> Array:
    """Gives targets x rows, from probabilities in memory or from a submission's confidences."""
    is_submission = isinstance(given, Predictions) or is_source(given)
    threshold = None if is_submission else USUAL_THRESHOLD
    confidences = read_predictions(truth.manifest, given, threshold=threshold).confidences
    if confidences is None:
        raise ValueError("These predictions have no confidences.")
    return confidences
