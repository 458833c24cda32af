"""The CERT paper's experiments on the training videos, whatever their channels came from."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from baseline.arrays import Floats
from baseline.channels import EMOTION_CHANNELS, GROUPS, HEAD, PAPER_CHANNELS, Channels, select
from baseline.edva import KINDS, Measures, edva, table_of
from baseline.learning.examples import Example
from baseline.methods.cert.emotion import Dynamics, shared_channels
from baseline.methods.cert.validation import (
    Scores,
    Validation,
    cross_validate,
    f1_scores,
    likeliest,
    with_average,
)
from baseline.training import Outcome


class Experiments:
    """Runs the experiments on the training videos alone, and gives results ready for JSON."""

    def __init__(
        self,
        examples: Sequence[Example[Channels]],
        model: Dynamics,
        measured_without: Mapping[str, Sequence[Measures]] | None = None,
    ) -> None:
        """Measure the examples.

        For each subject, `measured_without` has all videos as measured by detectors that were
        trained without that subject.
        """
        self.examples, self.model = examples, model
        self.labels = np.array([example.labels for example in examples])
        self.subjects = np.array([example.subject for example in examples])
        self.measured = [edva(example.source) for example in examples]
        self.measured_without = measured_without or {}
        self.present = shared_channels(self.measured)
        self._validations: dict[tuple[str, ...], Validation] = {}

    def add_to(self, outcome: Outcome) -> None:
        used, lacking = select(PAPER_CHANNELS, self.present)
        outcome.findings["channels"] = {"used": used, "lacking": lacking}
        outcome.findings["weights"] = self.weights()
        outcome.findings["example"] = self.clearest_video()
        if lacking:
            outcome.notes.append(f"of the paper's 25 channels, it lacks {', '.join(lacking)}")
        if len(set(self.subjects)) < 2:
            outcome.notes.append("nothing is cross-validated, as that takes two named subjects")
            return
        outcome.findings["leave_one_subject_out"] = asdict(self.validate(used))
        outcome.findings["channel_groups"] = self.channel_groups()
        outcome.findings["emotion_detectors"] = self.emotion_detectors()

    def weights(self) -> dict[str, dict[str, float]]:
        """Give the mean absolute weights on standardised features, over all emotions."""
        sizes = np.abs(self.model.classifier.weights).mean(axis=0).reshape(-1, len(KINDS))
        return {
            "by_channel": dict(zip(self.model.channels, sizes.mean(axis=1).tolist(), strict=True)),
            "by_kind": {kind: float(sizes[:, np.equal(KINDS, kind)].mean()) for kind in KINDS},
        }

    def clearest_video(self) -> dict[str, Any]:
        """Give the channels of the video with a face in most of its frames, to plot."""
        example = max(self.examples, key=lambda example: example.source.has_face.mean())
        frames, names = example.source.frames, self.model.channels
        signals = example.source.at(frames, names).round(3).tolist()
        return {
            "video": example.video,
            "emotion": example.labels,
            "frames": frames.tolist(),
            "channels": dict(zip(names, signals, strict=True)),
        }

    def validate(self, names: Sequence[str]) -> Validation:
        """Make Table I for the named channels, leaving one subject out."""

        def features_without(subject: str) -> Floats:
            videos = self.measured_without.get(subject, self.measured)
            taught = shared_channels(videos)  # An AU that only this subject shows has no detector.
            return table_of(videos, [name for name in names if name in taught])

        if (key := tuple(names)) not in self._validations:
            self._validations[key] = cross_validate(
                features_without, self.labels, self.subjects, self.model.emotions
            )
        return self._validations[key]

    def channel_groups(self) -> dict[str, dict[str, Any]]:
        """Make Table II: F1 bin for each of the `GROUPS`; None for one without any channel."""
        groups = {}
        for group, wanted in GROUPS.items():
            used, lacking = select(wanted, self.present)
            scores = self.validate(used).columns["F1 bin"] if used else None
            groups[group] = {"channels": used, "lacking": lacking, "f1_bin": scores}
        return groups

    def emotion_detectors(self) -> dict[str, Scores] | None:
        """Score a tool's own emotion detectors against AUs; None if it has none.

        Every row is F1 bin over all training videos, for the emotions that have a detector.
        """
        common = [emotion for emotion in self.model.emotions if emotion in self.present]
        if not common:
            return None
        videos = (example.source for example in self.examples)
        peaks = np.array([video.at(video.frames, common).max(axis=1) for video in videos])
        choices = likeliest(peaks) & np.isfinite(peaks)
        truth = np.equal.outer(self.labels, np.array(common))
        rows = {"Maximum response": f1_scores(truth, choices, common)}
        for row, wanted in {
            "Emotions": EMOTION_CHANNELS,
            "FACS+smile": GROUPS["FACS+smile"],
            "Head+emotions": (*HEAD, *EMOTION_CHANNELS),
            "Head+smile+FACS": PAPER_CHANNELS,
        }.items():
            if used := select(wanted, self.present)[0]:
                scores = self.validate(used).columns["F1 bin"]
                rows[row] = with_average({emotion: scores[emotion] for emotion in common})
        return rows
