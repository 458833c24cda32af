"""The naive answers that a method must beat, as in the challenge paper's "Random" columns."""

from typing import Any

import numpy as np

import scorer
from baseline.training import Answers


def naive_answers(manifest: scorer.Manifest, training: scorer.Truth, seed: int) -> Answers:
    """Mark every target active, draw classes uniformly, or give each target's training mean.

    For events, each video gets those of a training video that is drawn at random.
    """
    rules = manifest.rules
    if rules.has_events:
        drawn = np.random.default_rng(seed).choice(training.manifest.videos, len(manifest.videos))
        return Answers(
            manifest, dict(zip(manifest.videos, map(training.labels, drawn), strict=True))
        )
    subtasks = [
        _naive_rows(subtask, manifest.bounds[-1], seed) for subtask in training.each_subtask
    ]
    answers = np.column_stack(subtasks) if rules.has_subtasks else subtasks[0]
    if rules.unit == "video":
        return Answers(manifest, dict(zip(manifest.videos, answers, strict=True)))
    return Answers(manifest, {video: answers[span] for video, span in manifest.spans.items()})


def _naive_rows(training: scorer.Truth, rows: int, seed: int) -> Any:
    rules = training.rules
    if rules.values == "class":
        return np.random.default_rng(seed).choice(len(rules.classes), rows)
    if rules.values == "binary":
        return np.ones((rows, len(rules.targets)), bool)
    means = training.values.sum(axis=1) / np.maximum(training.scored.sum(axis=1), 1)
    return np.tile(np.clip(means, *rules.range or ()), (rows, 1))
