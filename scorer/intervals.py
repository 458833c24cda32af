"""95% intervals. Videos are resampled, never frames, because a video's frames are alike."""

import math
from functools import lru_cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from scorer.metrics import mean_score

RESAMPLES = 1000
SEED = 2011
Z_95 = NormalDist().inv_cdf(0.975)
# Products this small stay on one thread; waking BLAS's pool would cost more than they do.
_BATCH = 50


@lru_cache(maxsize=16)
def _resamples(videos: int) -> NDArray[np.uint8]:
    """How often each video is drawn, as batches x videos x resamples."""
    # The raw stream, unlike Generator's methods, is the same in every numpy version.
    stream = np.random.PCG64(SEED)
    weights = np.empty((RESAMPLES // _BATCH, videos, _BATCH), np.uint8)
    for batch in weights:
        drawn = (stream.random_raw((videos, _BATCH)) % np.uint64(videos)).astype(np.intp)
        cells = (drawn * _BATCH + np.arange(_BATCH)).ravel()
        batch[:] = np.bincount(cells, minlength=batch.size).reshape(batch.shape)
    return weights


def bootstrap_interval(counts: NDArray[np.int32]) -> list[float] | None:
    """The percentile interval of the mean score, from counts of 3 x classes x videos."""
    kinds, classes, videos = counts.shape
    if not counts[2].any():
        return None
    flat = counts.reshape(-1, videos).astype(np.float32)
    sums = np.concatenate([flat @ batch for batch in _resamples(videos)], axis=1)
    scores = np.sort(mean_score(sums.reshape(kinds, classes, RESAMPLES)))
    scores = scores[~np.isnan(scores)]
    tail = int(0.025 * (len(scores) - 1))
    return [round(float(scores[at]), 6) for at in (tail, -1 - tail)]


def wilson_interval(hits: int, trials: int) -> list[float] | None:
    """
    >>> wilson_interval(5, 25)
    [0.088606, 0.39131]
    """
    if not trials:
        return None
    centre = hits + Z_95**2 / 2
    reach = Z_95 * math.sqrt(hits * (trials - hits) / trials + Z_95**2 / 4)
    return [abs(round((centre + side * reach) / (trials + Z_95**2), 6)) for side in (-1, 1)]
