"""95% intervals. Videos are resampled, never frames, because a video's frames are alike."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from scorer.metrics.base import Array
from scorer.statistics.resampling import batched_totals, in_groups, random_stream
from scorer.statistics.video_sums import VideoSums

RESAMPLES = 1000
# Beyond this many videos, random groups of them are resampled. The interval is as wide.
MOST_VIDEOS = 10_000
GROUPS = 2000
_BATCH = 50


@lru_cache(maxsize=16)
def _resamples(videos: int) -> NDArray[np.uint8]:
    """Counts how often each video is drawn, as batches x videos x resamples."""
    stream = random_stream()
    weights = np.empty((RESAMPLES // _BATCH, videos, _BATCH), np.uint8)
    for batch in weights:
        drawn = (stream.random_raw((videos, _BATCH)) % np.uint64(videos)).astype(np.intp)
        cells = (drawn * _BATCH + np.arange(_BATCH)).ravel()
        batch[:] = np.bincount(cells, minlength=batch.size).reshape(batch.shape)
    return weights


def bootstrap_interval(videos: VideoSums) -> list[float] | None:
    """Gives the percentile interval of the overall score, or None if there is no score."""
    return _middle_95(videos.scores_of(_resampled_totals(videos))) if videos.sums.size else None


def bootstrap_class_intervals(videos: VideoSums) -> list[list[float] | None]:
    """Gives the same interval for each class."""
    return list(map(_middle_95, videos.metric.by_class(_resampled_totals(videos))))


def _resampled_totals(videos: VideoSums) -> Array:
    sums = videos.sums
    if sums.shape[2] > MOST_VIDEOS:
        sums = in_groups(sums, GROUPS)
    sums = np.ascontiguousarray(sums, videos.metric.resampling_type)
    return batched_totals(sums, _resamples(sums.shape[2]))


def _middle_95(scores: Array) -> list[float] | None:
    scores = np.sort(scores[~np.isnan(scores)])
    if not len(scores):
        return None
    tail = int(0.025 * (len(scores) - 1))
    return [round(float(scores[at]), 6) for at in (tail, -1 - tail)]
