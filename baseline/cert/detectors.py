"""CERT's AU detectors: one linear SVM an AU on Gabor magnitudes, whose margin is the channel."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from baseline.cache import Features
from baseline.cert import gabor
from baseline.cert.channels import EYE_DISTANCE, PAPER_AUS, POSE, SMILE, Channels, au_channel
from baseline.features import Array
from baseline.learning import svm
from baseline.learning.examples import Example, Rows, training_frames
from baseline.learning.selection import best_points, subject_folds, validation_margins
from baseline.learning.svm import ABSENT, Matrix
from scorer import AuProtocol

COSTS = (0.25, 1.0, 4.0, 16.0, 64.0)  # For features scaled to a total variance of 1.


@dataclass(frozen=True)
class Detector:
    weights: Matrix
    bias: float
    cost: float
    positives: int
    frames: int


UNTAUGHT = Detector(np.zeros(gabor.FEATURES, np.float32), ABSENT, 0, 0, 0)


@dataclass(frozen=True)
class Detectors:
    aus: tuple[int, ...] = ()  # The scored AUs come first.
    scored: int = 0
    detectors: tuple[Detector, ...] = ()

    @classmethod
    def train(cls, examples: Sequence[Example[Features]], protocol: AuProtocol, folds: int) -> Self:
        """Detectors for the scored AUs, and for those of the paper's 20 that the labels hold."""
        held = {au for e in examples for au in (np.flatnonzero(e.labels.any(axis=0)) + 1).tolist()}
        aus = (*protocol.aus, *(au for au in PAPER_AUS if au in held - set(protocol.aus)))
        fitted: dict[int, Detector] = {}
        for frames in training_frames(examples, protocol, aus, "gabor"):
            fitted.update(zip(frames.aus, _fit(frames.rows, folds), strict=True))
        return cls(aus, len(protocol.aus), tuple(fitted.get(au, UNTAUGHT) for au in aus))

    def predict(self, video: Features) -> Matrix:
        """Margins, frames x scored AUs. A video without any face shows no AU."""
        margins = self.margins(video["gabor"])[:, : self.scored]
        return margins if video["found"].any() else np.full_like(margins, ABSENT)

    def channels(self, video: Features) -> Channels:
        """All that CERT would measure. An AU that was never taught is left out, not invented."""
        margins = zip(self.aus, self.detectors, self.margins(video["gabor"]).T, strict=True)
        eyes = video["eyes"]
        series = {
            **{au_channel(au): values for au, detector, values in margins if detector.positives},
            SMILE: video["smile"],
            **dict(zip(POSE, video["pose"].T, strict=True)),
            EYE_DISTANCE: abs(eyes[:, 1] - eyes[:, 0]),
        }
        return Channels.of_every_frame(series, video["found"])

    def describe(self) -> dict[str, dict[str, float]]:
        return {
            au_channel(au): {"positives": one.positives, "frames": one.frames, "cost": one.cost}
            for au, one in zip(self.aus, self.detectors, strict=True)
        }

    def margins(self, features: Array) -> Matrix:
        weights = np.array([one.weights for one in self.detectors], np.float32)
        biases = np.array([one.bias for one in self.detectors], np.float32)
        return np.asarray(features @ weights.reshape(-1, gabor.FEATURES).T + biases)


def _fit(frames: Rows, fold_count: int) -> list[Detector]:
    # Centring changes no SVM that has a bias. It only keeps the float32 products precise.
    mean = frames.features.mean(axis=0, dtype=np.float32)
    centred = frames.features - mean
    gram = centred @ centred.T
    folds = subject_folds(frames.subjects.tolist(), fold_count)
    margins = []
    for train, held in folds:
        scaled = gram[:, train] / _variance(gram[np.ix_(train, train)])
        margins.append(validation_margins(scaled[train], scaled[held], frames.labels[train], COSTS))
    places = best_points(frames.labels, folds, margins, (len(COSTS),))
    detectors, variance = [], _variance(gram)
    for labels, (place,) in zip(frames.labels.T, places, strict=True):
        duals, bias = svm.fit(gram / variance, labels, COSTS[place])
        weights = duals.astype(np.float32) @ centred / variance
        bias -= float(weights @ mean)
        detectors.append(Detector(weights, bias, COSTS[place], int(labels.sum()), len(labels)))
    return detectors


def _variance(gram: Matrix) -> float:
    return max(float(gram.diagonal().mean() - gram.mean()), 1e-9)
