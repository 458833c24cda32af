"""PCA, and a tuned RBF support vector machine for each class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from baseline.arrays import Array, Flags, Matrix
from baseline.learning import svm
from baseline.learning.examples import Rows
from baseline.learning.projection import Projection
from baseline.learning.selection import best_points, rbf_validation_margins, rows_by_fold
from baseline.workers import Workers

GAMMAS = (1 / 32, 1 / 8, 1 / 2, 2.0)  # Over the mean squared distance between training rows.
COSTS = (1, 4, 16, 64, 256)
MOST_TUNING_ROWS = 3000  # Neighbouring frames are nearly the same, so tuning loses little.


@dataclass(frozen=True)
class RbfSvm:
    gamma: float
    cost: float
    support: Array  # Rows of `RbfSvms.points`.
    weights: Matrix
    bias: float


@dataclass(frozen=True)
class RbfSvms:
    projection: Projection
    points: Matrix
    spread: float  # The mean squared distance between training rows.
    machines: tuple[RbfSvm, ...]
    positives: tuple[int, ...]  # Training rows of each class.
    rows: int

    @classmethod
    def train(
        cls, rows: Rows, variance: float, folds: int, workers: Workers, scored: Rows | None = None
    ) -> Self:
        """Tune and fit. Held-out subjects are scored on their rows of `scored`, else `rows`."""
        features, labels, step = rows.features, rows.labels, _tuning_step(rows)
        scored = scored or rows
        chosen = _tune(rows[::step], scored[:: _tuning_step(scored)], variance, folds, workers)
        projection = Projection.fit(features, variance)
        points = projection(features)
        spread = _spread(points)
        fits = {}
        kernel = np.empty((len(points), len(points)))  # The run's largest array.
        precise = points.astype(float)
        for gamma in {gamma for gamma, _ in chosen}:
            svm.rbf(svm.squared_distances(precise, precise, kernel), gamma / spread, kernel)
            for column, (own_gamma, cost) in enumerate(chosen):
                if own_gamma == gamma:  # With `step` times the rows, each counts that much less.
                    fits[column] = svm.fit(kernel, labels[:, column], cost / step)
        used = np.any([weights for weights, _ in fits.values()], axis=0)
        machines = []
        for column, (gamma, cost) in enumerate(chosen):
            weights, bias = fits[column]
            support = np.flatnonzero(weights[used])
            kept = weights[used][support].astype(np.float32)
            machines.append(RbfSvm(gamma, cost, support, kept, bias))
        positives = tuple(labels.sum(axis=0).tolist())
        return cls(projection, points[used], spread, tuple(machines), positives, len(labels))

    def margins(self, features: Array) -> Matrix:
        """Give rows x classes; above 0 means present."""
        return np.concatenate([self._margins(block) for block in svm.blocks(features)])

    def _margins(self, features: Array) -> Matrix:
        distances = svm.squared_distances(self.projection(features), self.points)
        return np.column_stack(
            [
                svm.rbf(distances[:, one.support], one.gamma / self.spread) @ one.weights + one.bias
                for one in self.machines
            ]
        )

    def describe(self, classes: Sequence[str]) -> dict[str, dict[str, float]]:
        shared = {"frames": self.rows, "components": self.points.shape[1]}
        return {
            name: {"positives": positives, **shared, "cost": one.cost, "gamma": one.gamma}
            for name, one, positives in zip(classes, self.machines, self.positives, strict=True)
        }


def _tuning_step(rows: Rows) -> int:
    return math.ceil(len(rows.labels) / MOST_TUNING_ROWS)


def _tune(
    rows: Rows, scored: Rows, variance: float, count: int, workers: Workers
) -> list[tuple[float, float]]:
    """Choose gamma and cost for each class."""
    folds = [
        (kept, np.flatnonzero(np.isin(scored.subjects, rows.subjects[held])))
        for kept, held in rows_by_fold(rows.subjects.tolist(), count)
    ]
    parts = [
        (rows.features[kept], rows.labels[kept], scored.features[held]) for kept, held in folds
    ]
    margins = workers.map(partial(_fold_margins, variance), parts)
    places = best_points(scored.labels, folds, margins, (len(GAMMAS), len(COSTS)))
    return [(GAMMAS[gamma], COSTS[cost]) for gamma, cost in places]


def _fold_margins(variance: float, part: tuple[Array, Flags, Array]) -> Matrix:
    training, labels, validation = part
    projection = Projection.fit(training, variance)  # Anew, so that it never sees the held subject.
    points = projection(training)
    gammas = [gamma / _spread(points) for gamma in GAMMAS]
    return rbf_validation_margins(points, labels, projection(validation), gammas, COSTS)


def _spread(points: Matrix) -> float:
    return float(2 * points.var(axis=0).sum()) or 1.0
