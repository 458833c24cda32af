"""95% intervals from the cluster jackknife, which scores again with each cluster left out.

The standard error is the CV3 of MacKinnon, Nielsen and Webb (2022), and goes with Student's t.
Unlike the percentile interval of a cluster bootstrap, it keeps its 95% with only ten clusters.
"""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from scorer.metrics import Metric
from scorer.metrics.base import Array
from scorer.statistics.video_sums import VideoSums

MOST_CLUSTERS = 2000
Z_95 = 1.9599639845400536  # 97.5% of a normal distribution lies below it

Interval = list[float] | None


def jackknife_interval(clusters: VideoSums) -> Interval:
    """Gives the interval of the overall score, or None if it rests on fewer than two clusters."""
    clusters = _not_empty(clusters)
    left_out = clusters.scores_of(clusters.totals[..., np.newaxis] - clusters.sums)
    return _interval(clusters.metric, clusters.score(), left_out, len(left_out))


def jackknife_class_intervals(clusters: VideoSums) -> list[Interval]:
    """Gives the same interval for each class."""
    clusters = _not_empty(clusters)
    metric = clusters.metric
    left_out = metric.by_class(clusters.totals[..., np.newaxis] - clusters.sums)
    counts = metric.has_examples(clusters.sums).sum(axis=1).tolist()
    classes = zip(clusters.class_scores(), left_out, counts, strict=True)
    return [_interval(metric, *each) for each in classes]


def _not_empty(clusters: VideoSums) -> VideoSums:
    has_labels = clusters.sums.any(axis=(0, 1))
    if not has_labels.all():
        clusters = replace(clusters, sums=clusters.sums[:, :, has_labels])
    return clusters.in_groups(MOST_CLUSTERS)


def _interval(metric: Metric, score: float | None, left_out: Array, count: int) -> Interval:
    """Turns the leave-one-out scores into an interval that respects the metric's bounds.

    `count` is the number of clusters that the score depends on, which sets the degrees of freedom.
    """
    if score is None or count < 2 or np.isnan(left_out).any():
        return None
    error = math.sqrt((len(left_out) - 1) * left_out.var())
    t = _t_95(count - 1)
    low, high = metric.bounds
    if low is not None and high is not None:
        # Wilson's interval, for as many independent trials as would give this standard error.
        rate, error = min(max((score - low) / (high - low), 0), 1), error / (high - low)
        trials = rate * (1 - rate) / max(error**2, 1e-20) or count
        ends = [low + end * (high - low) for end in _wilson(rate, trials, t)]
    elif low is not None and score > low:
        # A mean error's standard error is proportional to the mean itself. The upper end is capped
        # at ten times the score.
        margin = t * error / (score - low)
        ends = [low + (score - low) / factor for factor in (1 + margin, max(1 - margin, 0.1))]
    else:
        ends = [score - t * error, score + t * error]
    return [round(end, 6) + 0.0 for end in ends]  # adding 0 drops the sign of -0.0


def wilson_interval(hits: int, trials: int) -> Interval:
    """Gives the 95% interval of a rate over independent trials.

    >>> wilson_interval(5, 25)
    [0.088606, 0.39131]
    """
    return [abs(round(end, 6)) for end in _wilson(hits / trials, trials, Z_95)] if trials else None


def _wilson(rate: float, trials: float, z: float) -> tuple[float, float]:
    centre = rate * trials + z**2 / 2
    half_width = z * math.sqrt(rate * (1 - rate) * trials + z**2 / 4)
    return (centre - half_width) / (trials + z**2), (centre + half_width) / (trials + z**2)


@lru_cache(maxsize=MOST_CLUSTERS)
def _t_95(freedom: int) -> float:
    return float(t_quantiles(np.array(0.975), freedom))


def t_quantiles(probabilities: Array, freedom: int) -> Array:
    """Gives quantiles of Student's t, by integrating its density over arctan(t / √freedom).

    >>> t_quantiles(np.array([0.5, 0.975]), 9).round(3) + 0
    array([0.   , 2.262])
    """
    edges = np.linspace(-np.pi / 2, np.pi / 2, 4001)
    below = np.append(0, (np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)).cumsum())
    quantiles: Array = math.sqrt(freedom) * np.tan(
        np.interp(probabilities, below / below[-1], edges)
    )
    return quantiles
