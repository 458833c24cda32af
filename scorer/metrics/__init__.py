"""The metrics that a track can be ranked by. To add one, subclass `Metric` and list it here."""

from scorer.metrics.agreement import Ccc, Icc, MeanSquaredError, Pearson
from scorer.metrics.base import Metric
from scorer.metrics.counts import Accuracy, BinaryF1, MacroF1, Recall

__all__ = ["METRICS", "Metric", "find_metric", "metrics_for"]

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
