"""The CERT paper's emotion classifier and experiments, from channels to plain data.

    training = Training.of(channels, labels, subjects)
    emotion = training.model().predict(test_video)
    tables = training.table_one(), training.table_two(), training.detector_comparison()

Results are dictionaries or dataclasses of them, which `dataclasses.asdict` makes ready for JSON.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from baseline.cert.channels import (
    EMOTION_CHANNELS,
    GROUPS,
    HEAD,
    PAPER_CHANNELS,
    Channels,
    Floats,
    select,
)
from baseline.cert.edva import KINDS, MEASURES, edva
from baseline.cert.emotion_model import (
    Classifier,
    Scores,
    Validation,
    cross_validate,
    f1_scores,
    likeliest,
    with_average,
)
from baseline.errors import BaselineError


@dataclass(frozen=True)
class GroupResult:
    channels: list[str]  # those used
    lacking: list[str]  # those of the paper's group that the videos do not have
    f1_bin: Scores | None  # None if they have none of them


@dataclass(frozen=True)
class Weights:
    """Mean absolute weights on standardised features, over all emotions."""

    by_channel: dict[str, float]
    by_kind: dict[str, float]  # mean, slope and acceleration


@dataclass(frozen=True)
class Dynamics:
    """The trained model: EDVA of some channels into logistic regression."""

    channels: tuple[str, ...]
    emotions: tuple[str, ...]
    positives: tuple[int, ...]  # training videos with a face, by emotion
    classifier: Classifier

    def predict(self, video: Channels) -> str:
        """The likeliest emotion. A video without a face is taken as an average video."""
        chances = self.classifier.probabilities(_features([video], self.channels), self.emotions)
        return self.emotions[chances.argmax()]

    def describe(self) -> dict[str, dict[str, float]]:
        counts = zip(self.emotions, self.positives, strict=True)
        return {emotion: {"positives": count} for emotion, count in counts}


@dataclass(frozen=True)
class Training:
    """The labelled videos. All that is fitted comes from these, and test labels never enter."""

    ids: list[str]
    videos: list[Channels]
    labels: NDArray[np.str_]
    subjects: NDArray[np.str_] | None
    emotions: Sequence[str]
    present: set[str]  # the channels that every video with a face has
    # By subject, `videos` as measured by detectors that never saw that subject.
    measured_without: Mapping[str, list[Channels]] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        channels: Mapping[str, Channels],
        labels: Mapping[str, str],
        subjects: Mapping[str, str] | None = None,
        emotions: Sequence[str] | None = None,
    ) -> Self:
        """Train on the videos in `labels`; `channels` and `subjects` may hold others too.

        Without `subjects`, only `model` and `weights` work. `emotions` gives the tables' rows,
        by default the labels in alphabetical order.
        """
        ids = sorted(labels)
        if absent := [video for video in ids if video not in channels]:
            raise BaselineError(f"No channels for {', '.join(absent)}. Add a file for each.")
        videos = [channels[video] for video in ids]
        held = [set(video.series) for video in videos if video.has_face.any()]
        present = set.intersection(*held) if held else set()
        if not select(PAPER_CHANNELS, present)[0]:
            raise BaselineError(
                "The training videos have no face, or none of the paper's channels in common. "
                "Check the videos, and make all channels with the same tool and settings."
            )
        return cls(
            ids,
            videos,
            np.array([labels[video] for video in ids]),
            np.array([subjects[video] for video in ids]) if subjects else None,
            emotions or sorted(set(labels.values())),
            present,
        )

    @property
    def used(self) -> list[str]:
        """The channels that the classifier reads."""
        return select(PAPER_CHANNELS, self.present)[0]

    @property
    def lacking(self) -> list[str]:
        """Those of the paper's 25 channels that some or all training videos lack."""
        return select(PAPER_CHANNELS, self.present)[1]

    def require_channels(self, channels: Mapping[str, Channels]) -> None:
        """Refuse videos to be classified that lack a channel which the classifier reads."""
        for name, video in channels.items():
            if video.has_face.any() and (absent := select(self.used, video.series)[1]):
                raise BaselineError(
                    f"{name} lacks {', '.join(absent)}, which the training videos have. "
                    "Make all channels with the same tool and settings."
                )

    def model(self) -> Dynamics:
        taught = self.labels[[video.has_face.any() for video in self.videos]].tolist()
        classifier = Classifier.fit(_features(self.videos, self.used), self.labels)
        positives = tuple(map(taught.count, self.emotions))
        return Dynamics(tuple(self.used), tuple(self.emotions), positives, classifier)

    def weights(self) -> Weights:
        sizes = np.abs(self.model().classifier.weights).mean(axis=0).reshape(-1, len(KINDS))
        return Weights(
            dict(zip(self.used, sizes.mean(axis=1).tolist(), strict=True)),
            {kind: float(sizes[:, np.equal(KINDS, kind)].mean()) for kind in dict.fromkeys(KINDS)},
        )

    def table_one(self) -> Validation:
        """Leave one subject out, with all channels."""
        return self._validate(self.used)

    def table_two(self) -> dict[str, GroupResult]:
        """F1 bin, leaving one subject out, for each of the four `GROUPS` of channels."""
        results = {}
        for group, wanted in GROUPS.items():
            used, lacking = select(wanted, self.present)
            scores = self._validate(used).columns["F1 bin"] if used else None
            results[group] = GroupResult(used, lacking, scores)
        return results

    def detector_comparison(self) -> dict[str, Scores] | None:
        """Section IV.A: a tool's own emotion detectors against AUs; None if it has none.

        Every row is F1 bin over all training videos, for the emotions that have a detector.
        """
        common = [emotion for emotion in self.emotions if emotion in self.present]
        if not common:
            return None
        peaks = np.array([video.at(video.frames, common).max(axis=1) for video in self.videos])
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
                scores = self._validate(used).columns["F1 bin"]
                rows[row] = with_average({emotion: scores[emotion] for emotion in common})
        return rows

    def _validate(self, names: Sequence[str]) -> Validation:
        subjects = np.full(len(self.labels), "") if self.subjects is None else self.subjects
        shared = _features(self.videos, names)

        def features_without(subject: str) -> Floats:
            if videos := self.measured_without.get(subject):
                # An AU that only this subject taught has no detector now.
                return _features(videos, [name for name in names if name in videos[0].series])
            return shared

        return cross_validate(features_without, self.labels, subjects, self.emotions)


def _features(videos: Sequence[Channels], names: Sequence[str]) -> Floats:
    return np.reshape([edva(video, names) for video in videos], (-1, len(names) * len(MEASURES)))
