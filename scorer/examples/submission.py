import json
from pathlib import Path

import numpy as np

import scorer

manifest = json.loads(Path("manifest.json").read_text())
labels, confidences = {}, {}
for video in manifest["videos"]:
    # Your system's output goes here: one row per frame, and AU k in column k (index k - 1).
    output = np.random.default_rng().random((video["frames"], 50))
    labels[video["id"]] = output > 0.5
    confidences[video["id"]] = output  # optional, for 2AFC
scorer.write_submission("au.zip", labels, confidences)

# Emotions: one word per video.
scorer.write_submission("emotion.zip", {video["id"]: "joy" for video in manifest["videos"]})
