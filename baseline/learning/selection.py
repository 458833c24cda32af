"""Choosing an SVM's parameters by F1 on subjects that it was not trained on."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from baseline.arrays import Flags, Floats, Indices, Matrix
from baseline.learning import svm

Fold = tuple[Indices, Indices]  # Training rows, validation rows.


def subject_folds(subjects: Sequence[str], folds: int) -> list[Fold]:
    """Make folds of like size that never split a subject; fewer if there are fewer subjects."""
    from sklearn.model_selection import GroupKFold  # Slow to load, and only training needs it.

    count = min(folds, len(set(subjects)))
    return list(GroupKFold(count).split(subjects, groups=subjects)) if count > 1 else []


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


def best_thresholds(truth: Flags, outputs: Floats) -> Floats:
    """Find each column's threshold with the highest F1, midway between the outputs it parts."""
    from sklearn.metrics import precision_recall_curve

    best = np.full(truth.shape[1], np.inf)
    for column in np.flatnonzero(truth.any(axis=0)):
        precision, recall, levels = precision_recall_curve(truth[:, column], outputs[:, column])
        f1 = 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
        lowest_active = f1[:-1].argmax()
        best[column] = (
            levels[lowest_active - 1 : lowest_active + 1].mean() if lowest_active else -np.inf
        )
    return best
