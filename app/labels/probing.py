"""Tells whether scores that are shown can be used to climb a ranking without a better method.

The bound comes from benchmarks/probing.py, and docs/private-part.md explains it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

import scorer
from app.labels.drawing import recordings_of, sum_by_group
from app.models.challenges import Feedback

# With this many videos of a class for each number shown of it, probing gains under a point.
VIDEOS_PER_NUMBER = 200


def effective_videos(examples: NDArray[Any]) -> float:
    """Gives the number of videos that a class's score rests on, from classes x videos examples.

    Frames of one video are alike, so they are not counted apart. Unequal videos count as Kish's
    effective sample size. The harmonic mean over the classes lets the rare ones decide.

    >>> effective_videos(np.array([[5, 5, 5, 0], [0, 0, 0, 9]]))
    1.5
    """
    shown = examples[examples.any(axis=1)].astype(np.float64)
    inverses = (shown**2).sum(axis=1) / shown.sum(axis=1) ** 2
    return float(1 / inverses.mean()) if len(inverses) else 0


def distances_from_median(values: NDArray[Any], scored: NDArray[np.bool_]) -> NDArray[Any]:
    """Gives targets x rows: how far each scored label lies from its target's median.

    A score rests on these labels, such as the few 1s among 0s or the few 0s among 1s.

    >>> distances_from_median(np.array([[1, 1, 0, 1]]), np.ones((1, 4), bool)).tolist()
    [[0.0, 0.0, 1.0, 0.0]]
    """
    rows = zip(values, scored, strict=True)
    medians = [np.median(row[is_scored]) if is_scored.any() else 0 for row, is_scored in rows]
    distances: NDArray[Any] = abs(values - np.c_[medians]) * scored
    return distances


def _examples(truth: scorer.Truth) -> NDArray[Any]:
    """Gives classes x videos: how much of what a class's score rests on lies in each video."""
    if truth.rules.values == "real":
        return truth.sum_by_video(distances_from_median(truth.values, truth.scored))
    if truth.rules.values == "binary":  # the same, from counts
        ones, zeros = truth.positives, truth.support - truth.positives
        return np.where(np.c_[ones.sum(axis=1) > zeros.sum(axis=1)], zeros, ones)
    return truth.positives


def safe_numbers(truth: scorer.Truth) -> float:
    """Gives how many numbers may be shown for each class before probing gains a point.

    In a weighted sum, the gains of the subtasks add up.
    """
    recordings = recordings_of(truth)
    sizes = [effective_videos(sum_by_group(_examples(e), recordings)) for e in truth.each_subtask]
    return 1 / sum(VIDEOS_PER_NUMBER / size for size in sizes) if all(sizes) else 0


def numbers_shown(truth: scorer.Truth, feedback: Feedback) -> int:
    """Counts the numbers that one attempt's result shows for each class.

    An attempt without feedback counts as one, since the best of many gains by luck.
    """
    if feedback in ("none", "score"):
        return 1
    groups = [name for name, videos in truth.partitions.items() if videos and name != "overall"]
    if feedback == "rationed":
        return max(sum(name in scorer.PARTITIONS for name in groups), 1)
    kinds = [each.rules for each in truth.each_subtask]
    details = max(len(rules.classes) if rules.values == "class" else 2 for rules in kinds)
    return max(len(groups), 1) * details
