"""The threshold that gives each target its best F1."""

from typing import Any

import numpy as np

from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.inputs import is_source, read_predictions
from scorer.metrics.base import Array

USUAL_THRESHOLD = 0.5


def best_thresholds(truth: Truth, confidences: Any) -> dict[str, float]:
    """Finds each target's best threshold exactly, without a grid, on the cells that are scored.

    `confidences` are frames x targets by video, a data frame, or a submission that has some.
    A threshold lies halfway between two confidences. A target that is never active gets 0.5.
    Pass the answer to `score` as `threshold=`. It scores too well on the same videos.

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
        values, positive = values[scored], positive[scored]
        if rules.average == "videos":
            cuts, f1 = _mean_f1_by_cut(values, positive, videos[scored])
        else:
            cuts, hits, claimed = counts_by_cut(values, positive)
            f1 = 2 * hits / (claimed + hits[0])
        thresholds[target] = _just_below(float(cuts[f1.argmax()]), values)
    return thresholds


def confidences_in(truth: Truth, given: Any) -> Array:
    """Gives targets x rows, from probabilities in memory or from a submission's confidences."""
    is_submission = isinstance(given, Predictions) or is_source(given)
    threshold = None if is_submission else USUAL_THRESHOLD
    confidences = read_predictions(truth.manifest, given, threshold=threshold).confidences
    if confidences is None:
        raise ValueError("These predictions have no confidences.")
    return confidences


def counts_by_cut(values: Array, positive: Array) -> tuple[Array, Array, Array]:
    """Gives the positives' confidences in rising order, with the hits and claims from each up.

    No other cut can be best, because lowering a cut past negatives only adds false alarms.
    """
    cuts = np.sort(values[positive])
    hits = len(cuts) - cuts.searchsorted(cuts)
    return cuts, hits, len(values) - np.sort(values).searchsorted(cuts)


def _mean_f1_by_cut(values: Array, positive: Array, videos: Array) -> tuple[Array, Array]:
    """Lowers the cut row by row, and adds up what each row changes in its own video's F1."""
    changes = np.zeros(len(values))
    for rows in np.split(np.arange(len(values)), np.flatnonzero(np.diff(videos)) + 1):
        rows = rows[np.argsort(-values[rows], kind="stable")]
        hits = positive[rows].cumsum()
        changes[rows] = np.diff(2 * hits / (np.arange(len(rows)) + 1 + hits[-1]), prepend=0)
    order = np.argsort(-values, kind="stable")
    is_last_of_equals = np.diff(values[order], append=-np.inf) < 0
    return values[order][is_last_of_equals], changes[order].cumsum()[is_last_of_equals]


def _just_below(cut: float, values: Array) -> float:
    """Gives the number halfway from `cut` down to the next confidence, if there is one."""
    lower = float(np.where(values < cut, values, -np.inf).max())
    halfway = lower / 2 + cut / 2
    return halfway if halfway > lower else cut
