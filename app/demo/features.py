"""Made-up features in place of the demo's videos, so that a model can be trained on them."""

from pathlib import Path

import numpy as np

import scorer

_WIDTH = 32


def write_features(dataset: Path) -> None:
    """Writes extras/au-features.npz: for each AU video, a noisy mix of its labels by frame."""
    rng, features = np.random.default_rng(2011), {}
    count = len(scorer.preset("au").targets)
    mix = rng.normal(size=(count, _WIDTH)) * rng.uniform(0.2, 0.7, (count, 1))
    for split in ("train", "test"):
        truth = scorer.load_truth("au", dataset / "au" / split)
        for video, span in truth.manifest.spans.items():
            signal = truth.raw[truth.rules.scored_columns, span].T @ mix
            noise = rng.normal(0, 1.2, signal.shape) + rng.normal(0, 0.8, _WIDTH)
            features[video] = (signal + noise).astype(np.float32)
    (dataset / "extras").mkdir(exist_ok=True)
    np.savez(dataset / "extras" / "au-features.npz", allow_pickle=False, **features)
