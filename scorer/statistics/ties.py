"""Finds the entries of a leaderboard that a paired test cannot tell from the leader.

It uses the normal approximation to the permutation test, so it can run on thousands of entries. For
that it needs only each entry's sums by cluster, which are stored as the entry's "profile".
"""

import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data import storage
from scorer.metrics import Metric, find_metric
from scorer.metrics.base import Array
from scorer.metrics.own import ItemMetric, MetricInfo
from scorer.metrics.weighted_sum import Term, WeightedSum
from scorer.statistics.permutation import LEVEL
from scorer.statistics.video_sums import VideoSums

_TAG = b"FERA-SUM"
# Beyond this many clusters, random groups of them are kept, the same groups for every entry.
MOST_CLUSTERS = 256
_CELLS_AT_ONCE = 50_000  # so that the work stays in the processor's cache
_ROUNDING = 1e-7  # float32's rounding error, which must not pass for a difference
_STEP = 1e-4


def stored_profile(clusters: VideoSums, sizes: Sequence[int] | None) -> bytes:
    """Packs an entry's sums by cluster as float32.

    For a linear metric, it keeps only each cluster's contribution to the score. If the clusters are
    people, `sizes` counts each one's scored cells.
    """
    if sizes and len(sizes) > MOST_CLUSTERS:
        sizes = None  # with so many people, no small-sample correction is needed
    clusters = clusters.in_groups(MOST_CLUSTERS)
    metric, name = clusters.metric, None
    if metric.is_linear:
        one_each = np.empty(clusters.sums.shape)
        one_each[0], one_each[1:] = clusters.sums[0], clusters.totals[1:, :, np.newaxis]
        sums = np.nan_to_num(clusters.scores_of(one_each)).reshape(1, 1, -1)
    else:
        sums, name = clusters.of_scored_classes(), _stored_name(metric)
    header = {"metric": name, "shape": sums.shape, "sizes": sizes}
    return storage.pack(_TAG, header, sums.astype("<f4"))


def _stored_name(metric: Metric) -> list[Any]:
    if isinstance(metric, WeightedSum):
        return [metric.values, *([_stored_name(term.metric), *term[1:]] for term in metric.terms)]
    if isinstance(metric, ItemMetric):
        return [metric.values, asdict(metric.info)]
    return [metric.values, metric.name]


def _stored_metric(name: list[Any]) -> Metric:
    if name[0] == WeightedSum.values:
        return WeightedSum([Term(_stored_metric(own), *rest) for own, *rest in name[1:]])
    if isinstance(name[1], dict):
        return ItemMetric(MetricInfo(**name[1]), name[0])
    return find_metric(*name)


def tied_with_leader(scores: Sequence[float], profiles: Sequence[bytes]) -> list[bool]:
    """Tells, for each entry, whether the test cannot tell it from entry 0.

    `profiles` holds each entry's `Result.stored_profile()`.
    """
    if len(scores) < 2:
        return [True] * len(scores)
    return tied_by_distances(scores, distances_from(profiles[0], profiles))


def distances_from(leader: bytes, profiles: Sequence[bytes]) -> list[float]:
    """Gives how many standard deviations each entry lies from the leader.

    Each number depends on its own pair alone, so it can be kept until the leader changes. A
    profile of another metric or of other clusters gives no evidence, and so a distance of 0.
    """
    header, body = storage.unpack(_TAG, leader)
    start = len(leader) - len(body)
    own = body.view("<f4").reshape(*header["shape"], 1).astype(np.float64)
    places = [at for at, profile in enumerate(profiles) if profile[:start] == leader[:start]]
    distances, step = np.zeros(len(profiles)), _CELLS_AT_ONCE // own.size + 1
    for batch in (places[at : at + step] for at in range(0, len(places), step)):
        others = np.frombuffer(b"".join(profiles[at][start:] for at in batch), "<f4")
        others = others.reshape(len(batch), *header["shape"]).astype(np.float64)
        influences = _influence_values(header["metric"], own, np.moveaxis(others, 0, -1))
        distances[batch] = _distances(influences, header["sizes"])
    found: list[float] = distances.tolist()
    return found


def tied_by_distances(scores: Sequence[float], distances: Sequence[float]) -> list[bool]:
    """Applies the threshold to a whole board's distances, with the leader first.

    The leader is picked after the fact, so the threshold holds for all pairs at once.
    """
    threshold = critical_value(max(len(scores), 2))
    pairs = zip(scores, distances, strict=True)
    return [distance <= threshold or score == scores[0] for score, distance in pairs]


def _influence_values(metric: list[Any] | None, own: Array, others: Array) -> Array:
    """Gives, as clusters x entries, how much each cluster adds to the difference in score.

    These influence values come from the delta method, with the metric linearised at the mean of the
    two entries' totals. Swapping the entries on a cluster does not move that mean, so it only flips
    the sign of that cluster's value.
    """
    changes = others - own
    if metric is None:
        return np.asarray(changes[0, 0])
    halfway = (others.sum(axis=2, keepdims=True) + own.sum(axis=2, keepdims=True)) / 2
    moved = np.add(np.multiply(changes, _STEP, out=changes), halfway, out=changes)
    overall = _stored_metric(metric).overall
    return np.asarray(np.nan_to_num(overall(moved) - overall(halfway)) / _STEP)


def _distances(influences: Array, sizes: Sequence[int] | None) -> Array:
    # Half the largest value is a continuity correction, for pairs that differ in few clusters.
    lead = np.maximum(np.abs(influences.sum(axis=0)) - np.abs(influences).max(axis=0) / 2, 0)
    freedom = np.count_nonzero(sizes or []) - 1
    if not sizes or freedom < 1:
        return np.asarray(lead / np.maximum(np.linalg.norm(influences, axis=0), _ROUNDING))
    # With ten people, the normal approximation can never exceed √10 standard deviations, which is
    # below a large board's threshold. So use the jackknife's t, turned into a normal score
    # (Wallace, 1959).
    weights = np.array(sizes)[:, np.newaxis] / sum(sizes)
    left_out = (influences - weights * influences.sum(axis=0)) / (1 - weights)
    error = np.linalg.norm(left_out, axis=0) * math.sqrt(freedom / (freedom + 1))
    t = lead / np.maximum(error, _ROUNDING)
    normal = np.sqrt(freedom * np.log1p(t**2 / freedom))
    return np.asarray(normal * (8 * freedom + 1) / (8 * freedom + 3))


@lru_cache(maxsize=1)
def _normal_table() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    points = np.linspace(-8, 8, 1601)
    return points, np.array(list(map(NormalDist().cdf, points.tolist())))


@lru_cache(maxsize=256)
def critical_value(entries: int) -> float:
    """Gives Tukey's threshold: the 95% point of the range of `entries` normal scores, over √2.

    >>> round(critical_value(2), 2), round(critical_value(20), 2)
    (1.96, 3.54)
    """
    points, below = _normal_table()
    density = np.gradient(below)
    low, high = 0.0, 16.0
    while high - low > 1e-4:
        reach = (low + high) / 2
        within = np.interp(points + reach, points, below) - below
        # A power takes five times as long, and a board needs this after each new entry.
        all_within = np.exp((entries - 1) * np.log(np.maximum(within, 1e-300)))
        covered = entries * (density * all_within).sum()
        low, high = (reach, high) if covered < 1 - LEVEL else (low, reach)
    return high / math.sqrt(2)
