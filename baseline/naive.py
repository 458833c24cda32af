"""The naive detectors of the challenge paper's "Random" columns."""

import numpy as np

import scorer
from baseline.entries import Answers


def naive_answers(manifest: scorer.Manifest, seed: int) -> Answers:
    """Every AU active in every frame, or a uniformly drawn emotion for each video."""
    classes = manifest.protocol.classes
    if manifest.track == "au":
        counts = manifest.frame_counts
        return Answers({video: np.ones((n, len(classes)), bool) for video, n in counts.items()})
    drawn = np.random.default_rng(seed).choice(classes, len(manifest.videos))
    return Answers(dict(zip(manifest.videos, drawn.tolist(), strict=True)))
