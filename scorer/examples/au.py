import numpy as np

import scorer

manifest = scorer.load_manifest("manifest.json")
columns = 50
labels, confidences = {}, {}
for video, frames in manifest.frame_counts.items():
    # Your system's output goes here: one row per frame, and AU k in column k (index k - 1).
    output = np.random.default_rng().random((frames, columns))
    labels[video] = output > 0.5
    confidences[video] = output  # optional, for 2AFC
scorer.write_submission("au.zip", labels, confidences, manifest=manifest)
