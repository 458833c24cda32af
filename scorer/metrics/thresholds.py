"""The threshold that gives one target its best F1."""

import numpy as np

from scorer.metrics.base import Array


def best_threshold(values: Array, positive: Array, videos: Array | None = None) -> float:
    """Finds the threshold exactly, without a grid. There must be at least one positive row.

    It lies halfway between two confidences, or at the lowest if all rows should be active. If
    `videos` gives each row's video, the threshold maximises the mean of the videos' own F1.

    >>> best_threshold(np.array([0.1, 0.25, 0.35, 0.4]), np.array([False, False, True, True]))
    0.3
    """
    if videos is None:
        cuts, hits, claimed = counts_by_cut(values, positive)
        f1 = 2 * hits / (claimed + hits[0])
    else:
        cuts, f1 = _mean_f1_by_cut(values, positive, videos)
    cut = float(cuts[f1.argmax()])
    lower = float(np.where(values < cut, values, -np.inf).max())
    halfway = lower / 2 + cut / 2
    return halfway if halfway > lower else cut


def counts_by_cut(values: Array, positive: Array) -> tuple[Array, Array, Array]:
    """Gives the candidate thresholds in rising order, with the TP and the TP + FP at each.

    The candidates are the positives' confidences. No other threshold can be best, because lowering
    one past negatives only adds false alarms.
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
