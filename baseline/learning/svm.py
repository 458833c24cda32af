"""scikit-learn's support vector machines, on a kernel matrix that all classes and costs share."""

from collections.abc import Iterator, Sequence

import numpy as np

from baseline.arrays import Flags, Floats, Matrix

ABSENT, PRESENT = -1.0, 1.0
BLOCK_ROWS = 512


def fit_costs(
    kernel: Matrix, labels: Flags, costs: Sequence[float]
) -> Iterator[tuple[Floats, float]]:
    """Yield weights and bias for each of the rising `costs`: `kernel @ weights + bias` decides.

    Both classes weigh the same in total. With one class only, the margin is a constant.
    libsvm copies a kernel that is not float64.
    """
    from sklearn import config_context  # It is slow to load, and only training needs it.
    from sklearn.svm import SVC

    weights, bias = np.zeros(len(labels)), PRESENT if labels.all() else ABSENT
    settled = labels.all() or not labels.any()
    for cost in costs:
        if not settled:
            balance = len(labels) / (2 * np.bincount(labels))
            machine = SVC(kernel="precomputed", C=cost, class_weight=dict(enumerate(balance)))
            with config_context(assume_finite=True, skip_parameter_validation=True):
                machine.fit(kernel, labels.astype(int))
            weights, bias = np.zeros(len(labels)), float(machine.intercept_[0])
            weights[machine.support_] = machine.dual_coef_[0]
            # Once no weight reaches its bound, a higher cost gives the same machine.
            settled = (abs(weights) < 0.999 * cost * balance[labels.astype(int)]).all()
        yield weights, bias


def fit(kernel: Matrix, labels: Flags, cost: float) -> tuple[Floats, float]:
    return next(fit_costs(kernel, labels, [cost]))


def blocks(rows: np.ndarray) -> list[np.ndarray]:
    """Split rows into blocks, so that a long video needs no more memory than a short one."""
    return np.split(rows, range(BLOCK_ROWS, len(rows), BLOCK_ROWS))


def squared_distances(rows: Matrix, columns: Matrix, out: Matrix | None = None) -> Matrix:
    distances: Matrix = np.matmul(-2 * rows, columns.T, out=out)
    distances += np.square(rows).sum(axis=1)[:, None]
    distances += np.square(columns).sum(axis=1)
    np.maximum(distances, 0, out=distances)
    return distances


def rbf(distances: Matrix, gamma: float, out: Matrix | None = None) -> Matrix:
    kernel: Matrix = np.multiply(distances, np.float32(-gamma), out=out)
    return np.exp(kernel, out=kernel)
