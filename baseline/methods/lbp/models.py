"""Sections IV.B and IV.D of the challenge paper: AU detectors and the emotion vote."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from baseline.arrays import Array, Matrix
from baseline.cache import Features
from baseline.learning.au_frames import TrainingFrames, training_frames
from baseline.learning.examples import Example, Rows
from baseline.learning.rbf_svms import RbfSvms
from baseline.learning.svm import ABSENT
from baseline.workers import Workers
from scorer import Rules

AU_VARIANCE, EMOTION_VARIANCE = 0.95, 0.9
MOST_EMOTION_FRAMES = 18_000  # Their kernel matrix takes 2.6 GB. GEMEP-FERA has fewer.


@dataclass(frozen=True)
class AuGroup:
    aus: tuple[int, ...]
    upper: bool
    machines: RbfSvms


@dataclass(frozen=True)
class LbpAus:
    aus: tuple[int, ...]
    groups: tuple[AuGroup, ...]

    @classmethod
    def train(
        cls,
        examples: Sequence[Example[Features]],
        rules: Rules,
        folds: int,
        workers: Workers,
    ) -> Self:
        def half(frames: TrainingFrames) -> Rows:
            return replace(frames.rows, features=half_of(frames.rows.features, frames.upper))

        frames_of = partial(training_frames, examples, rules, rules.aus, "features")
        groups = []
        # Tuning scores whole videos, as the challenge does: the few chosen frames give a noisy F1.
        for chosen, whole in zip(frames_of(), frames_of(every_frame=True), strict=True):
            fit = RbfSvms.train(half(chosen), AU_VARIANCE, folds, workers, half(whole))
            groups.append(AuGroup(chosen.aus, chosen.upper, fit))
        return cls(rules.aus, tuple(groups))

    def predict(self, video: Features) -> Matrix:
        """Give margins, frames x scored AUs. A video without any face shows no AU."""
        features = video["features"]
        margins = np.full((len(features), len(self.aus)), ABSENT, np.float32)
        if not video["found"].any():
            return margins
        for group in self.groups:
            columns = [self.aus.index(au) for au in group.aus]
            margins[:, columns] = group.machines.margins(half_of(features, group.upper))
        return margins

    def describe(self) -> dict[str, dict[str, float]]:
        found: dict[str, dict[str, float]] = {}
        for group in self.groups:
            found |= group.machines.describe([f"AU{au}" for au in group.aus])
        return {f"AU{au}": found.get(f"AU{au}", {"positives": 0}) for au in self.aus}


@dataclass(frozen=True)
class LbpEmotions:
    emotions: tuple[str, ...]
    commonest: str  # The answer for a video without any face.
    machines: RbfSvms

    @classmethod
    def train(
        cls,
        examples: Sequence[Example[Features]],
        rules: Rules,
        folds: int,
        workers: Workers,
    ) -> Self:
        videos = [example.source["features"][example.source["found"]] for example in examples]
        step = math.ceil(sum(map(len, videos)) / MOST_EMOTION_FRAMES)
        videos = [frames[::step] for frames in videos]
        lengths = [len(frames) for frames in videos]
        words = [example.labels for example in examples]
        labels = np.equal.outer(np.repeat(words, lengths), rules.classes)
        subjects = np.repeat([example.subject for example in examples], lengths)
        rows = Rows(np.concatenate(videos), labels, subjects)
        machines = RbfSvms.train(rows, EMOTION_VARIANCE, folds, workers)
        return cls(rules.classes, Counter(words).most_common(1)[0][0], machines)

    def predict(self, video: Features) -> str:
        frames = video["features"][video["found"]]
        if not len(frames):
            return self.commonest
        margins = self.machines.margins(frames)
        return self.emotions[vote(np.where(self.machines.positives, margins, -np.inf))]

    def describe(self) -> dict[str, dict[str, float]]:
        return self.machines.describe(self.emotions)


def train(
    examples: Sequence[Example[Features]], rules: Rules, folds: int, workers: Workers
) -> LbpAus | LbpEmotions:
    kind = LbpAus if rules.unit == "frame" else LbpEmotions
    return kind.train(examples, rules, folds, workers)


def half_of(features: Array, upper: bool) -> Array:
    """Take the top or the bottom five rows of blocks."""
    return np.hsplit(features, 2)[0 if upper else 1]


def vote(margins: Matrix) -> int:
    """Pick the class with most frames (equation 3). The larger sum of margins breaks a tie."""
    return int(np.lexsort((margins.sum(axis=0), (margins > 0).sum(axis=0)))[-1])
