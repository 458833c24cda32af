"""The CERT method's emotion model for videos: AU detectors, then the dynamics of their channels."""

from collections.abc import Sequence
from dataclasses import dataclass

from baseline.cache import Features
from baseline.cert.channels import Channels
from baseline.cert.detectors import Detectors
from baseline.cert.emotion import Dynamics, Training
from baseline.learning.examples import Example


@dataclass(frozen=True)
class CertEmotions:
    detectors: Detectors
    dynamics: Dynamics

    def predict(self, video: Features) -> str:
        return self.dynamics.predict(self.detectors.channels(video))

    def describe(self) -> dict[str, dict[str, float]]:
        return self.dynamics.describe()


def training_of(examples: Sequence[Example[Channels]], emotions: Sequence[str]) -> Training:
    return Training.of(
        {example.video: example.source for example in examples},
        {example.video: example.labels for example in examples},
        {example.video: example.subject for example in examples},
        emotions,
    )
