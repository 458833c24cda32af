"""The entries of a result's JSON that describe its numbers, and say who may see them."""

from collections.abc import Mapping
from typing import Any, Literal

from scorer.metrics import Metric

Json = dict[str, Any]
Level = Literal["score", "classes", "everything"]
LEVELS: tuple[Level, ...] = ("score", "classes", "everything")

TWO_AFC = {
    "key": "two_afc",
    "title": "2AFC",
    "type": "by_class",
    "level": "everything",
    "description": "The area under the ROC curve of the confidences. It never affects rank.",
}
AVERAGE_PRECISION = {
    "key": "average_precision",
    "title": "Average precision",
    "type": "by_class",
    "level": "everything",
    "description": "Of the confidences for each class, against the rest. It never affects rank.",
}
CONFUSION = {
    "key": "confusion",
    "title": "Confusion matrix",
    "type": "matrix",
    "level": "everything",
    "description": "Rows are predictions and columns the truth, the reverse of scikit-learn.",
}


def metric_json(metric: Metric) -> Json:
    return {
        "name": metric.name,
        "title": metric.title,
        "bounds": list(metric.bounds),
        "higher_is_better": metric.higher_is_better,
        "class_title": metric.class_title,
        "total_title": metric.total_title,
        "undefined": metric.undefined,
    }


def detail_json(metric: Metric) -> Json:
    """Describes a metric that is shown beside the one that ranks."""
    direction = "Higher" if metric.higher_is_better else "Lower"
    return {
        "key": metric.name,
        "title": metric.title,
        "type": "by_class" if metric.is_class_mean else "number",
        "level": "everything",
        "description": f"{direction} is better. It never affects rank.",
    }


def partition_notes(partition: Mapping[str, Any], metric: Mapping[str, Any]) -> list[str]:
    """Explains why a partition lacks scores. The notes reveal no more than the nulls do."""
    title = partition["title"]
    if not partition["videos"]:
        return [f"{title}: there are no such videos, so there is no score."]
    if partition["score"] is None:
        return [f"{title}: these labels give no score."]
    absent = [name for name, found in partition["classes"].items() if found["score"] is None]
    if absent and not metric["undefined"]:
        return [f"{title}: these labels have no example of {', '.join(absent)}."]
    if absent:
        return [f"{title}: left out of the mean {metric['undefined']}: {', '.join(absent)}."]
    return []
