"""The CERT method's emotion models: from channels, and from a video through the AU detectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from baseline.cert.channels import Channels, Floats
from baseline.cert.detectors import Detectors
from baseline.cert.edva import edva
from baseline.cert.emotion import Training
from baseline.features import Features
from baseline.learning.examples import Example


def training_of(examples: Sequence[Example[Channels]], emotions: Sequence[str]) -> Training:
    numbered = {f"{number:09d}": example for number, example in enumerate(examples)}
    return Training.of(
        {key: example.source for key, example in numbered.items()},
        {key: example.labels for key, example in numbered.items()},
        {key: example.subject for key, example in numbered.items()},
        emotions,
    )


@dataclass(frozen=True)
class Dynamics:
    """EDVA into logistic regression."""

    channels: tuple[str, ...]
    taught: tuple[str, ...]
    positives: tuple[tuple[str, int], ...]
    mean: Floats
    weights: Floats
    biases: Floats

    @classmethod
    def train(cls, training: Training) -> Self:
        fit = training._classifier()
        weights, biases = fit.regression.coef_ / fit.scaler.scale_, fit.regression.intercept_
        if len(weights) == 1:
            weights, biases = np.vstack([-weights, weights]), np.r_[-biases, biases]
        taught = training.labels[[video.has_face.any() for video in training.videos]]
        positives = tuple((word, int(np.sum(taught == word))) for word in training.emotions)
        classes = tuple(fit.regression.classes_.tolist())
        return cls(tuple(training.used), classes, positives, fit.scaler.mean_, weights, biases)

    def predict(self, video: Channels) -> str:
        centred = np.nan_to_num(edva(video, self.channels).ravel() - self.mean)
        return self.taught[int(np.argmax(self.weights @ centred + self.biases))]

    def describe(self) -> dict[str, dict[str, float]]:
        return {emotion: {"positives": count} for emotion, count in self.positives}


@dataclass(frozen=True)
class CertEmotions:
    detectors: Detectors
    dynamics: Dynamics

    def predict(self, video: Features) -> str:
        return self.dynamics.predict(self.detectors.channels(video))

    def describe(self) -> dict[str, dict[str, float]]:
        return self.dynamics.describe()
