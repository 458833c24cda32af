"""Sums over random choices of videos, in bounded time and memory and on one thread."""

import numpy as np

from scorer.metrics.base import Array

SEED = 2011
# BLAS works out a product of up to this many multiplications on the calling thread. A larger one
# wakes its pool, whose threads then spin for far longer than the product takes.
_ONE_THREAD = 65_536 * 4
_ROWS = 72


def random_stream() -> "np.random.PCG64":
    """Starts the seeded stream. Its raw output is the same in every numpy version."""
    return np.random.PCG64(SEED)


def in_groups(sums: Array, groups: int) -> Array:
    """Deals the videos, which are the last axis, at random into groups and adds up each group."""
    videos = sums.shape[-1]
    if videos <= groups:
        return sums
    order = np.argsort(random_stream().random_raw((videos,)), kind="stable")
    starts = np.arange(groups) * videos // groups
    return np.add.reduceat(sums.take(order, axis=-1), starts, axis=-1)


def weighted_totals(sums: Array, weights: Array) -> Array:
    """Multiplies statistics x classes x videos by videos x draws, a small block at a time."""
    flat = sums.reshape(-1, sums.shape[-1])
    draws = weights.shape[1]
    if flat.size * draws <= _ONE_THREAD:
        product: Array = flat @ weights.astype(sums.dtype)
        return product.reshape(*sums.shape[:-1], draws)
    totals = np.zeros((len(flat), draws), sums.dtype)
    step = max(_ONE_THREAD // (min(len(flat), _ROWS) * draws), 1)
    for video in range(0, len(weights), step):
        block = weights[video : video + step].astype(sums.dtype)
        for row in range(0, len(flat), _ROWS):
            totals[row : row + _ROWS] += flat[row : row + _ROWS, video : video + step] @ block
    return totals.reshape(*sums.shape[:-1], draws)


def batched_totals(sums: Array, batches: Array) -> Array:
    """Gives `weighted_totals` for batches x videos x draws, with all draws on the last axis."""
    if sums.size * batches.shape[2] > _ONE_THREAD:
        return np.concatenate([weighted_totals(sums, weights) for weights in batches], axis=-1)
    products = sums.reshape(-1, sums.shape[-1]) @ batches.astype(sums.dtype)
    totals: Array = products.swapaxes(0, 1).reshape(*sums.shape[:-1], -1)
    return totals
