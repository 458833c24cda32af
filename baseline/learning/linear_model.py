"""The linear model of a track: its tuning, its smoothing over time, and its decisions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

import scorer
from baseline.arrays import Flags, Floats, Matrix
from baseline.learning.ridge import LabelledInputs, Ridge, outputs_of
from baseline.learning.selection import Fold, column_thresholds, rows_by_fold
from baseline.learning.svm import ABSENT

PENALTIES = (0.001, 0.01, 0.1, 0.3, 1, 3, 10, 30, 100)  # For each training row.
WINDOWS = (1, 3, 5, 9, 17, 33, 65)  # Frames that are averaged.


@dataclass(frozen=True)
class LinearModel:
    rules: scorer.Rules
    ridge: Ridge
    penalty: float
    window: int
    gains: Floats  # Each output is multiplied by its gain, and then its offset is added.
    offsets: Floats
    rows: tuple[int, ...]  # How many rows each column was learnt from.
    positives: tuple[int, ...]

    @classmethod
    def train(
        cls,
        videos: Sequence[LabelledInputs],
        subjects: Sequence[str],
        rules: scorer.Rules,
        fold_count: int,
    ) -> Self:
        """Choose penalty, smoothing and thresholds on held-out subjects, then fit on everyone."""
        balanced = rules.values == "class" and rules.metric != "accuracy"
        windows = WINDOWS if rules.unit == "frame" else (1,)
        every = np.arange(len(videos))
        folds = rows_by_fold(subjects, fold_count) or [(every, every)]
        fits = [Ridge.fit([videos[n] for n in kept], PENALTIES, balanced) for kept, _ in folds]
        errors = np.zeros((len(PENALTIES), len(windows)))
        for video, ridges in _held_out(videos, folds, fits):
            outputs = outputs_of(ridges, video.inputs)
            for place, window in enumerate(windows):
                errors[:, place] += _squared_errors(_smoothed(outputs, window), video)
        best, smoothing = np.unravel_index(errors.argmin(), errors.shape)
        window = windows[smoothing]

        outputs_by_video, values, usable = [], [], []
        for video, ridges in _held_out(videos, folds, fits):
            smoothed = _smoothed(ridges[best].outputs(video.inputs), window)
            outputs_by_video.append(smoothed[video.targets.frames])
            values.append(video.targets.values)
            usable.append(video.usable)
        truth, known = np.vstack(values), np.vstack(usable)
        gains, offsets = _calibrate(rules, np.vstack(outputs_by_video), truth, known)
        (ridge,) = Ridge.fit(videos, [PENALTIES[best]], balanced)
        rows, positives = known.sum(axis=0).tolist(), (known & (truth > 0)).sum(axis=0).tolist()
        penalty = PENALTIES[best]
        return cls(rules, ridge, penalty, window, gains, offsets, tuple(rows), tuple(positives))

    def predict(self, inputs: Matrix) -> Any:
        """Answer as `training.Model` does. Without any face, no binary target is active."""
        rules, taught = self.rules, np.array(self.positives) > 0
        outputs = _smoothed(self.ridge.outputs(inputs), self.window) * self.gains + self.offsets
        if rules.values == "class":
            numbers = np.where(taught, outputs, -np.inf).argmax(axis=1)
            return numbers if rules.unit == "frame" else rules.classes[numbers[0]]
        if rules.range:
            outputs = outputs.clip(*rules.range)
        else:
            outputs = np.where(taught & ~np.isnan(inputs).all(), outputs, ABSENT)
        return outputs if rules.unit == "frame" else outputs[0]

    def describe(self) -> dict[str, dict[str, float]]:
        described: dict[str, dict[str, float]] = {}
        for column, name in enumerate(self.rules.classes):
            facts = described[name] = {"rows": self.rows[column], "penalty": float(self.penalty)}
            if self.rules.values != "real":
                facts["positives"] = self.positives[column]
            if self.rules.unit == "frame":
                facts["window"] = self.window
        return described


@dataclass(frozen=True)
class LinearSubtasks:
    """A linear model for each subtask of a track."""

    rules: scorer.Rules
    models: tuple[LinearModel, ...]

    def predict(self, inputs: Matrix) -> Any:
        """Give all subtasks' answers side by side, with a class as its index."""
        columns = []
        for model in self.models:
            rules, outputs = model.rules, model.predict(inputs)
            if isinstance(outputs, str):
                outputs = rules.classes.index(outputs)
            elif rules.values == "binary" and not rules.ranked_by.needs_confidences:
                outputs = outputs > 0
            columns.append(np.reshape(outputs, (len(inputs), -1)))
        answers = np.hstack(columns, dtype=np.float64)
        return answers if self.rules.unit == "frame" else answers[0]

    def describe(self) -> dict[str, dict[str, float]]:
        return {
            name if name == subtask else f"{subtask}: {name}": facts
            for subtask, model in zip(self.rules.classes, self.models, strict=True)
            for name, facts in model.describe().items()
        }


def _held_out(
    videos: Sequence[LabelledInputs], folds: Sequence[Fold], fits: Sequence[list[Ridge]]
) -> Iterator[tuple[LabelledInputs, list[Ridge]]]:
    """Yield each video with the fits that never saw its subject."""
    for (_, held), ridges in zip(folds, fits, strict=True):
        for number in held:
            yield videos[number], ridges


def _smoothed(outputs: Floats, window: int) -> Floats:
    """Average over neighbouring frames, which are the last axis but one."""
    if window == 1:
        return outputs
    return np.asarray(uniform_filter1d(outputs, window, axis=-2, mode="nearest"))


def _squared_errors(outputs: Floats, video: LabelledInputs) -> Floats:
    """Add up a video's squared errors for each penalty, the first axis of `outputs`."""
    errors = outputs[:, video.targets.frames] - video.targets.values
    return np.asarray(np.square(errors).sum(axis=(1, 2), where=video.usable))


def _calibrate(
    rules: scorer.Rules, outputs: Floats, truth: Matrix, known: Flags
) -> tuple[Floats, Floats]:
    """Find each column's gain and offset from its outputs for held-out subjects.

    A binary target gets the threshold with the best F1. A regression's outputs vary less than the
    truth, which CCC and ICC punish, so for those they are stretched to its spread.
    """
    gains, offsets = np.ones(truth.shape[1]), np.zeros(truth.shape[1])
    for column in np.flatnonzero(known.any(axis=0)):
        ours, right = outputs[known[:, column], column], truth[known[:, column], column]
        if rules.values == "binary":
            threshold = column_thresholds(right[:, None] > 0, ours[:, None])[0]
            offsets[column] = -np.clip(threshold, ours.min() - 1, ours.max() + 1)
        elif rules.metric in ("ccc", "icc") and ours.std() > 1e-9:
            gains[column] = right.std() / ours.std()
            offsets[column] = right.mean() * (1 - gains[column])
    return gains, offsets
