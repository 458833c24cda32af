"""What a leaderboard keeps of each result, and each video's part in the gap between two of them.

A stored profile is float32: each video's share of the score. Those shares are exact only where
the score is a plain sum over videos. For any other metric, a header comes first and the metric's
totals and per-video sums follow. Version 1.0 stored only shares, which then stand in.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data import storage
from scorer.metrics import Metric, find_metric
from scorer.metrics.base import Array
from scorer.statistics.resampling import in_groups
from scorer.statistics.video_sums import VideoSums

_TAG = b"FERA-PRO"
# Beyond this many videos, random groups of them are kept, the same groups for every entry.
MOST_PARTS = 256

Profiles = NDArray[Any] | Sequence[Any]


def stored_profile(shares: Array, videos: VideoSums, keep_every_share: bool) -> bytes:
    if not keep_every_share:
        shares = in_groups(shares, MOST_PARTS)
    metric = videos.metric
    if metric.is_linear:
        return shares.astype("<f4").tobytes()
    is_defined = ~np.isnan(metric.by_class(videos.totals))
    sums = in_groups(videos.sums, MOST_PARTS) * is_defined[:, np.newaxis]
    header = {"metric": [metric.values, metric.name], "shares": len(shares), "shape": sums.shape}
    arrays = shares, sums.sum(axis=2), sums
    return storage.pack(_TAG, header, *(array.astype("<f4") for array in arrays))


def has_sums(profile: Any) -> bool:
    return isinstance(profile, bytes) and profile.startswith(_TAG)


def gaps_in_shares(leader: Any, profiles: Profiles) -> Array:
    """Gives entries x videos: by how much each video's share differs from the leader's."""
    gaps: Array = np.array([_shares(profile) for profile in profiles]) - _shares(leader)
    return gaps


def gaps_in_sums(leader: bytes, profiles: Sequence[bytes]) -> Array:
    """Gives entries x videos: what the difference in each video's sums does to the score.

    The slopes are taken halfway between the two entries' totals. Swapping the two on any video
    leaves that point where it is, so it only flips the sign of that video's gap.
    """
    header, body = storage.unpack(_TAG, leader)
    shape = header["shape"]
    size = shape[0] * shape[1]
    totals_at = len(leader) - len(body) + 4 * header["shares"]
    sums_at = totals_at + 4 * size
    both = b"".join(profile[totals_at:sums_at] for profile in (leader, *profiles))
    totals = np.frombuffer(both, "<f4").reshape(-1, size).astype(np.float64)
    halfway = np.ascontiguousarray((totals[1:] + totals[0]).T / 2).reshape(*shape[:2], -1)
    slopes = _slopes(find_metric(*header["metric"]), halfway).reshape(size, -1)
    weights = np.ascontiguousarray(slopes.T, np.float32)
    own, *others = (
        np.ndarray((size, shape[2]), "<f4", one, sums_at) for one in (leader, *profiles)
    )
    return np.array([row.dot(sums - own) for row, sums in zip(weights, others, strict=True)])


def _shares(profile: Any) -> Array:
    if has_sums(profile):
        header, body = storage.unpack(_TAG, profile)
        return body.view("<f4")[: header["shares"]]
    return np.frombuffer(profile, "<f4") if isinstance(profile, bytes) else np.asarray(profile)


def _slopes(metric: Metric, totals: Array) -> Array:
    """Gives how fast each class's score changes with each of its totals."""
    scores, slopes = metric.by_class(totals), np.empty_like(totals)
    for statistic, total in enumerate(totals):
        step, moved = 1e-6 * (np.abs(total) + 1), totals.copy()
        moved[statistic] += step
        slopes[statistic] = (metric.by_class(moved) - scores) / step
    return np.where(np.isfinite(slopes), slopes, 0)
