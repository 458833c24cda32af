"""The CERT paper's experiments on the training videos, whatever their channels came from."""

from dataclasses import asdict

import numpy as np

from baseline.cert.emotion import Training
from baseline.entries import Entry


def add_findings(entry: Entry, training: Training) -> None:
    """Tables I and II, section IV.A, the weights, and one video's channels to plot."""
    entry.findings["channels"] = {"used": training.used, "lacking": training.lacking}
    entry.findings["weights"] = asdict(training.weights())
    if training.lacking:
        entry.notes.append(f"lacking of the paper's 25 channels: {', '.join(training.lacking)}")

    shown = int(np.argmax([video.has_face.mean() for video in training.videos]))
    video = training.videos[shown]
    signals = video.at(video.frames, training.used).round(3).tolist()
    entry.findings["example"] = {
        "video": training.ids[shown],
        "emotion": str(training.labels[shown]),
        "frames": video.frames.tolist(),
        "channels": dict(zip(training.used, signals, strict=True)),
    }

    if training.subjects is None or len(set(training.subjects)) < 2:
        entry.notes.append("nothing is cross-validated, as subjects.csv must name two subjects")
        return
    entry.findings["leave_one_subject_out"] = asdict(training.table_one())
    groups = training.table_two()
    entry.findings["channel_groups"] = {name: asdict(group) for name, group in groups.items()}
    entry.findings["emotion_detectors"] = training.detector_comparison()
