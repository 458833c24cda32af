"""The metrics that a track can be ranked by. To add one, subclass `Metric` and list it here."""

from scorer.metrics.agreement import Ccc, Icc, MeanSquaredError, Pearson
from scorer.metrics.auc import two_afc
from scorer.metrics.base import Array, Metric, divided
from scorer.metrics.counts import Accuracy, BinaryF1, MacroF1, Recall

__all__ = ["METRICS", "Metric", "find_metric", "metrics_for", "two_afc"]

METRICS: list[Metric] = [
    BinaryF1(),
    Recall(),
    Accuracy(),
    MacroF1(),
    Ccc(),
    Icc(),
    Pearson(),
    MeanSquaredError(),
]


def metrics_for(values: str) -> dict[str, Metric]:
    """Gives the metrics for one kind of values, by name."""
    return {metric.name: metric for metric in METRICS if metric.values == values}


def find_metric(values: str, name: str) -> Metric:
    known = metrics_for(values)
    if not isinstance(name, str) or name not in known:
        raise ValueError(f"For {values} values, metric must be {' or '.join(known)}, not {name!r}.")
    return known[name]


def class_scores(totals: Array) -> Array:
    """Divides numerators by denominators where there are positives."""
    return divided(totals[0], totals[1], totals[2] > 0)
