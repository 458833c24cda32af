"""The naive answers that a method must beat, as in the challenge paper's "Random" columns."""

from typing import Any

import numpy as np

import scorer
from baseline.training import Answers


def naive_answers(manifest: scorer.Manifest, training: scorer.Truth, seed: int) -> Answers:
    """Mark every target active, draw classes uniformly, or give each target's training mean."""
    rules, rows = manifest.rules, manifest.bounds[-1]
    answers: Any
    if rules.values == "class":
        answers = np.random.default_rng(seed).choice(len(rules.classes), rows)
    elif rules.values == "binary":
        answers = np.ones((rows, len(rules.targets)), bool)
    else:
        means = training.values.sum(axis=1) / np.maximum(training.scored.sum(axis=1), 1)
        answers = np.tile(np.clip(means, *rules.range or ()), (rows, 1))
    if rules.unit == "video":
        return Answers(manifest, dict(zip(manifest.videos, answers, strict=True)))
    return Answers(manifest, {video: answers[span] for video, span in manifest.spans.items()})
