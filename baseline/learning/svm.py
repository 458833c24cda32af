"""Support vector machines on a kernel matrix that is already in memory.

The solver is libsvm's (Fan, Chen and Lin, 2005) and the tests hold it to libsvm's answers. Having
our own lets one float32 matrix serve every class and cost, each cost starting from the last.
"""

from collections.abc import Iterator, Sequence

import numba
import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Vector = NDArray[np.float64]
Flags = NDArray[np.bool_]

TOLERANCE = 1e-3  # libsvm's default.
MOST_STEPS = 10_000_000  # libsvm's too.
ABSENT, PRESENT = -1.0, 1.0
BLOCK_ROWS = 512
_MAGNITUDE = 2**63 - 1


def fit_costs(
    kernel: Matrix, labels: Flags, costs: Sequence[float]
) -> Iterator[tuple[Vector, float]]:
    """Weights and bias for each of the rising `costs`; `kernel @ weights + bias` is the margin.

    Both classes weigh the same in total. With one class only, the margin is a constant.
    """
    weights = np.zeros(len(labels))
    positives = np.count_nonzero(labels)
    if positives in (0, len(labels)):
        yield from ((weights, PRESENT if positives else ABSENT) for _ in costs)
        return
    signs = np.where(labels, 1.0, -1.0)
    bound = signs * len(labels) / (2 * np.where(labels, positives, len(labels) - positives))
    residuals, diagonal = signs.copy(), kernel.diagonal().copy()
    for cost in costs:
        lows, highs = np.minimum(cost * bound, 0), np.maximum(cost * bound, 0)
        _optimise(kernel, diagonal, lows, highs, weights, residuals)
        yield weights.copy(), _bias(residuals, weights < highs, weights > lows)


def fit(kernel: Matrix, labels: Flags, cost: float) -> tuple[Vector, float]:
    return next(fit_costs(kernel, labels, [cost]))


def blocks(rows: np.ndarray) -> list[np.ndarray]:
    """Predicting a block at a time, a long video needs no more working memory than a short one."""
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


def _bias(residuals: Vector, may_rise: Flags, may_fall: Flags) -> float:
    if (free := may_rise & may_fall).any():
        return float(residuals[free].mean())
    return float(residuals[may_rise].max() + residuals[may_fall].min()) / 2


# Plain loops only: each array expression in here would add seconds to the first run's compiling.
@numba.njit(cache=True, nogil=True, error_model="numpy")
def _optimise(
    kernel: Matrix,
    diagonal: Matrix,
    lows: Vector,
    highs: Vector,
    weights: Vector,
    residuals: Vector,
) -> None:
    """Sequential minimal optimisation, in place: weight moves from one sample to another."""
    size = len(weights)
    gains = np.empty(size)
    for _ in range(MOST_STEPS):
        for k in range(size):
            residual = residuals[k]
            gains[k] = residual if weights[k] < highs[k] else -np.inf
        up = _argmax(gains)
        top, row = residuals[up], kernel[up]
        violations = 0
        for k in range(size):
            gap = (top - residuals[k]) * (weights[k] > lows[k])
            violations += gap >= TOLERANCE
            gains[k] = gap * abs(gap) / max(diagonal[up] + diagonal[k] - 2 * row[k], 1e-12)
        if not violations:
            break
        down = _argmax(gains)
        room_up, room_down = highs[up] - weights[up], weights[down] - lows[down]
        step = min(gains[down] / (top - residuals[down]), room_up, room_down)
        # Landing exactly on a bound keeps rounding from leaving a sliver of room.
        weights[up] = highs[up] if step == room_up else weights[up] + step
        weights[down] = lows[down] if step == room_down else weights[down] - step
        other = kernel[down]
        for k in range(size):
            residuals[k] -= step * (np.float64(row[k]) - other[k])


@numba.njit(cache=True, nogil=True)
def _argmax(values: Vector) -> int:
    """Several times faster than `np.argmax`, as loops over integers vectorise."""
    bits = values.view(np.int64)
    best = -(2**63)
    for k in range(len(bits)):
        # With their magnitude flipped when negative, floats order as their bits do.
        best = max(best, bits[k] ^ (bits[k] >> 63 & _MAGNITUDE))
    best ^= best >> 63 & _MAGNITUDE
    place = 0
    for k in range(len(bits)):
        place = max(place, k if bits[k] == best else 0)
    return place
