"""Choosing an SVM's parameters by F1 on subjects that it was not trained on."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from baseline.arrays import Flags, Floats, Indices, Matrix
from baseline.learning import svm
from scorer.metrics.thresholds import best_threshold
from scorer.statistics.folds import balanced_folds

Fold = tuple[Indices, Indices]  # Training rows, validation rows.


def rows_by_fold(subjects: Sequence[str], folds: int) -> list[Fold]:
    """Give the rows of the scorer's folds by subject; fewer folds if there are fewer subjects."""
    sizes = dict(sorted(Counter(subjects).items(), reverse=True))
    count = min(folds, len(sizes))
    held = [np.isin(subjects, fold) for fold in balanced_folds(sizes, count)] if count > 1 else []
    return [(np.flatnonzero(~rows), np.flatnonzero(rows)) for rows in held]


def validation_margins(
    kernel: Matrix, across: Matrix, labels: Flags, costs: Sequence[float]
) -> Matrix:
    """Give margins by validation row, class and cost. `across` is the validation rows' kernel."""
    fits = [fit for column in labels.T for fit in svm.fit_costs(kernel, column, costs)]
    weights, biases = (np.array(part, np.float32) for part in zip(*fits, strict=True))
    return (across @ weights.T + biases).reshape(len(across), labels.shape[1], len(costs))


def rbf_validation_margins(
    training: Matrix,
    labels: Flags,
    validation: Matrix,
    gammas: Iterable[float],
    costs: Sequence[float],
) -> Matrix:
    """Give margins by validation row, class, gamma and cost. Distances are computed once."""
    within = svm.squared_distances(training, training)
    across = svm.squared_distances(validation, training)
    kernel = np.empty(within.shape)
    margins = [
        validation_margins(svm.rbf(within, gamma, kernel), svm.rbf(across, gamma), labels, costs)
        for gamma in gammas
    ]
    return np.stack(margins, axis=2)


def pooled_f1(labels: Flags, folds: Sequence[Fold], margins: Iterable[Matrix]) -> Matrix:
    """Give F1 by class and grid point, pooled over the validation rows of all folds."""
    # Transposed, the grid's axes come first and the labels broadcast against the rest.
    predicted = np.concatenate(list(margins)).T > 0
    truth = labels[np.concatenate([validation for _, validation in folds])].T
    hits = (predicted & truth).sum(axis=-1)
    f1 = 2 * hits / np.maximum(predicted.sum(axis=-1) + truth.sum(axis=-1), 1)
    return np.asarray(f1.T, np.float32)


def best_points(
    labels: Flags, folds: Sequence[Fold], margins: Iterable[Matrix], shape: tuple[int, ...]
) -> list[tuple[int, ...]]:
    """Find each class's best place in a grid. Ties go to the place nearest the grid's middle."""
    f1 = pooled_f1(labels, folds, margins) if folds else np.zeros((labels.shape[1], *shape))
    places = sorted(
        np.ndindex(shape), key=lambda place: math.dist(place, np.divide(shape, 2) - 0.5)
    )
    return [max(places, key=scores.item) for scores in f1]


def column_thresholds(truth: Flags, outputs: Floats) -> Floats:
    """Give the scorer's best threshold for each column, or an infinite one for never or always."""
    best = np.full(truth.shape[1], np.inf)
    for column in np.flatnonzero(truth.any(axis=0)):
        threshold = best_threshold(outputs[:, column], truth[:, column])
        best[column] = threshold if threshold > outputs[:, column].min() else -np.inf
    return best
