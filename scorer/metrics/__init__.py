"""The metrics that a track can be ranked by. To add one, subclass `Metric` and list it here."""

from scorer.metrics import agreement, counts, ranking, spotting
from scorer.metrics.base import Metric
from scorer.metrics.own import own_metric_names

__all__ = ["METRICS", "Metric", "find_metric", "metrics_for"]

METRICS: list[Metric] = [
    counts.BinaryF1(),
    ranking.Auc(),
    ranking.AveragePrecision(),
    counts.Recall(),
    counts.Accuracy(),
    counts.MacroF1(),
    counts.WeightedF1(),
    counts.Kappa(),
    agreement.Ccc(),
    agreement.Icc(),
    agreement.Pearson(),
    agreement.MeanSquaredError(),
    agreement.MeanAbsoluteError(),
    agreement.RootMeanSquaredError(),
    spotting.SpottingF1(),
    spotting.Strs(),
]


def metrics_for(values: str) -> dict[str, Metric]:
    """Gives the metrics for one kind of values, by name."""
    return {metric.name: metric for metric in METRICS if metric.values == values}


def find_metric(values: str, name: str) -> Metric:
    known = metrics_for(values)
    if not isinstance(name, str) or name not in known:
        names = " or ".join([*known, *own_metric_names()]) or "that of an installed package"
        raise ValueError(f"For {values} values, metric must be {names}, not {name!r}.")
    return known[name]
