"""The CERT paper's emotion model: the EDVA of each channel goes into logistic regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from baseline.cache import Features
from baseline.channels import PAPER_CHANNELS, Channels, select
from baseline.edva import Measures, edva, table_of
from baseline.errors import BaselineError
from baseline.learning.examples import Example
from baseline.methods.cert.detectors import Detectors
from baseline.methods.cert.regression import Classifier


@dataclass(frozen=True)
class Dynamics:
    """Tells a video's emotion from its channels, whatever measured them."""

    channels: tuple[str, ...]
    emotions: tuple[str, ...]
    positives: tuple[int, ...]  # Training videos with a face, by emotion.
    classifier: Classifier

    @classmethod
    def train(cls, examples: Sequence[Example[Channels]], emotions: Sequence[str]) -> Self:
        videos = [edva(example.source) for example in examples]
        used, _ = select(PAPER_CHANNELS, shared_channels(videos))
        if not used:
            raise BaselineError(
                "The training videos have no face, or none of the paper's channels in common. "
                "Check the videos, and make all channels with the same tool and settings."
            )
        labels = np.array([example.labels for example in examples])
        taught = labels[[bool(video) for video in videos]].tolist()
        classifier = Classifier.fit(table_of(videos, used), labels)
        return cls(tuple(used), tuple(emotions), tuple(map(taught.count, emotions)), classifier)

    def predict(self, video: Channels) -> str:
        """Give the likeliest emotion. A video without a face is taken as an average video."""
        row = table_of([edva(video)], self.channels)
        return self.emotions[self.classifier.probabilities(row, self.emotions).argmax()]

    def describe(self) -> dict[str, dict[str, float]]:
        counts = zip(self.emotions, self.positives, strict=True)
        return {emotion: {"positives": count} for emotion, count in counts}

    def require_channels(self, videos: Mapping[str, Channels]) -> None:
        """Refuse videos that lack a channel which the classifier reads."""
        for name, video in videos.items():
            if video.has_face.any() and (absent := select(self.channels, video.series)[1]):
                raise BaselineError(
                    f"{name} lacks {', '.join(absent)}, which the training videos have. "
                    "Make all channels with the same tool and settings."
                )


@dataclass(frozen=True)
class CertEmotions:
    """The whole way from a video's features: AU detectors, then the dynamics of their channels."""

    detectors: Detectors
    dynamics: Dynamics

    def predict(self, video: Features) -> str:
        return self.dynamics.predict(self.detectors.channels(video))

    def describe(self) -> dict[str, dict[str, float]]:
        return self.dynamics.describe()


def shared_channels(videos: Sequence[Measures]) -> set[str]:
    """Name the channels that every video with a face has."""
    held = [set(video) for video in videos if video]
    return set.intersection(*held) if held else set()
