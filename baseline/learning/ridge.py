"""One linear model for every kind of track: ridge regression on standardised inputs.

A class or a binary target is learnt as a column of 0 and 1.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from baseline.arrays import Flags, Floats, Indices, Matrix

MOST_CELLS = 25_000_000  # Of the inputs in one fit. Beyond that, rows are thinned evenly.


@dataclass(frozen=True)
class Targets:
    """One video's labels, as rows x columns."""

    values: Matrix
    scored: Flags
    frames: Indices  # The row of the video's inputs that each row of labels goes with.


@dataclass(frozen=True)
class LabelledInputs:
    inputs: Matrix  # A row for each frame, or one for the video. All are NaN without any face.
    has_face: Flags  # For each of those rows.
    targets: Targets

    @property
    def usable(self) -> Flags:
        """The cells of the labels that can be learnt from."""
        return self.targets.scored & self.has_face[self.targets.frames, None]


@dataclass(frozen=True)
class Ridge:
    mean: Floats
    scale: Floats
    weights: Floats  # Inputs x columns.
    biases: Floats

    @classmethod
    def fit(
        cls, videos: Sequence[LabelledInputs], penalties: Sequence[float], balanced: bool = False
    ) -> list[Self]:
        """Fit once for each penalty. `balanced` gives each class the same weight in total."""
        from sklearn import linear_model  # It is slow to load, and only training needs it.
        from sklearn.preprocessing import StandardScaler

        inputs, values, usable = _training_rows(videos)
        mean, scale = np.zeros(inputs.shape[1]), np.ones(inputs.shape[1])
        if len(inputs):
            scaler = StandardScaler().fit(inputs)
            mean, scale = scaler.mean_, scaler.scale_
        inputs = _standardised(inputs, mean, scale)
        row_weights = _class_weights(values) if balanced else np.ones(len(inputs))
        weights = np.zeros((len(penalties), inputs.shape[1], values.shape[1]))
        biases = np.zeros((len(penalties), values.shape[1]))
        for rows, columns in _alike_columns(usable):
            # A copy of the columns for each penalty lets one product of the inputs serve all.
            alphas = np.repeat(penalties, len(columns)) * rows.sum()
            copies = np.tile(values[rows][:, columns], len(penalties))
            ridge = linear_model.Ridge(alphas, copy_X=False, solver="cholesky")
            ridge.fit(inputs[rows], copies, row_weights[rows])
            weights[:, :, columns] = ridge.coef_.reshape(len(penalties), len(columns), -1).mT
            biases[:, columns] = np.reshape(ridge.intercept_, (len(penalties), len(columns)))
        return [cls(mean, scale, *fit) for fit in zip(weights, biases, strict=True)]

    def outputs(self, inputs: Matrix) -> Floats:
        """Return rows x columns."""
        return np.asarray(outputs_of([self], inputs)[0])


def outputs_of(ridges: Sequence[Ridge], inputs: Matrix) -> Floats:
    """Return ridges x rows x columns, for the ridges of one `fit`."""
    standardised = _standardised(inputs, ridges[0].mean, ridges[0].scale)
    return np.stack([standardised @ ridge.weights + ridge.biases for ridge in ridges])


def _standardised(inputs: Matrix, mean: Floats, scale: Floats) -> Floats:
    """Standardise, with NaN as the mean, and compress large values.

    A channel that barely moved in training can lie dozens of deviations out in a new face, and
    would then outvote all the others.
    """
    return np.asarray(np.arcsinh(np.nan_to_num((inputs - mean) / scale)))


def _training_rows(videos: Sequence[LabelledInputs]) -> tuple[Floats, Floats, Flags]:
    rows = [np.flatnonzero(video.usable.any(axis=1)) for video in videos]
    step = max(1, math.ceil(sum(map(len, rows)) * videos[0].inputs.shape[1] / MOST_CELLS))
    inputs, values, usable, skipped = [], [], [], 0
    for video, own in zip(videos, rows, strict=True):
        kept = own[skipped::step]
        skipped = (skipped - len(own)) % step
        inputs.append(video.inputs[video.targets.frames[kept]])
        values.append(video.targets.values[kept])
        usable.append(video.targets.scored[kept])
    return np.vstack(inputs, dtype=float), np.vstack(values, dtype=float), np.vstack(usable)


def _alike_columns(usable: Flags) -> list[tuple[Flags, list[int]]]:
    """Group the columns that are annotated in the same rows, leaving out those that never are."""
    groups: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(usable.any(axis=0)).tolist():
        groups.setdefault(usable[:, column].tobytes(), []).append(column)
    return [(usable[:, columns[0]], columns) for columns in groups.values()]


def _class_weights(one_hot: Floats) -> Floats:
    weights = one_hot @ (1 / np.maximum(one_hot.sum(axis=0), 1))
    return np.asarray(weights * len(weights) / max(weights.sum(), 1))
