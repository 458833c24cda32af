"""CERT's AU detectors: a linear SVM on Gabor magnitudes for each AU. Its margin is the channel."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from baseline.arrays import Array, Matrix
from baseline.cache import Features
from baseline.channels import EYE_DISTANCE, POSE, SMILE, Channels, au_channel
from baseline.learning.svm import ABSENT, blocks
from baseline.methods.cert import gabor


@dataclass(frozen=True)
class Detector:
    weights: Matrix
    bias: float
    cost: float
    positives: int
    frames: int


@dataclass(frozen=True)
class Detectors:
    aus: tuple[int, ...]  # The scored AUs come first.
    scored: int
    detectors: tuple[Detector, ...]

    def predict(self, video: Features) -> Matrix:
        """Give margins, frames x scored AUs. A video without any face shows no AU."""
        margins = np.concatenate(
            [self.margins(b)[:, : self.scored] for b in blocks(video["gabor"])]
        )
        return margins if video["found"].any() else np.full_like(margins, ABSENT)

    def channels(self, video: Features) -> Channels:
        return next(channels_by([self], video))

    def describe(self) -> dict[str, dict[str, float]]:
        return {
            au_channel(au): {"positives": one.positives, "frames": one.frames, "cost": one.cost}
            for au, one in zip(self.aus, self.detectors, strict=True)
        }

    def margins(self, features: Array) -> Matrix:
        biases = np.array([one.bias for one in self.detectors], np.float32)
        return np.asarray(features @ self._weights.T + biases)

    @cached_property
    def _weights(self) -> Matrix:
        rows = np.array([one.weights for one in self.detectors], np.float32)
        return rows.reshape(-1, gabor.FEATURES)


def channels_by(versions: Collection[Detectors], video: Features) -> Iterator[Channels]:
    """Yield all that CERT would measure, once for each version of the detectors.

    An AU that was never taught is left out, not invented.
    """
    widened = (block.astype(np.float32) for block in blocks(video["gabor"]))
    by_block = [[version.margins(block) for version in versions] for block in widened]
    eyes, found = video["eyes"], video["found"]
    others = {
        SMILE: video["smile"],
        **dict(zip(POSE, video["pose"].T, strict=True)),
        EYE_DISTANCE: abs(eyes[:, 1] - eyes[:, 0]),
    }
    for version, *parts in zip(versions, *by_block, strict=True):
        margins = zip(version.aus, version.detectors, np.concatenate(parts).T, strict=True)
        aus = {au_channel(au): values for au, detector, values in margins if detector.positives}
        yield Channels.of_every_frame(aus | others, found)
