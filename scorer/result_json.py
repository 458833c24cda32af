"""The parts of a result's JSON that say what its numbers are, and who may see them."""

from collections.abc import Mapping
from typing import Any, Literal

from scorer.protocol import PARTITIONS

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
CONFUSION = {
    "key": "confusion",
    "title": "Confusion matrix",
    "type": "matrix",
    "level": "everything",
    "description": "Predictions are in rows and the truth is in columns.",
}
_FERA_TRACKS = {
    "au": ("f1", "F1", "Action unit", TWO_AFC),
    "emotion": ("recall", "Classification rate", "Emotion", CONFUSION),
}


def described(result: Mapping[str, Any]) -> Json:
    """Brings a result stored by version 1.0 to today's shape. Any other is returned as it is."""
    if "metric" in result:
        return dict(result)
    name, title, heading, detail = _FERA_TRACKS[result["task"]]
    partitions = {
        key: {"title": PARTITIONS[key], "breakdown": None, **partition}
        for key, partition in result["partitions"].items()
    }
    has_detail = any(part.get(detail["key"]) is not None for part in partitions.values())
    return {
        **result,
        "partitions": partitions,
        "metric": {
            "name": name,
            "title": title,
            "bounds": [0, 1],
            "higher_is_better": True,
            "class_title": title,
            "total_title": "Average",
            "undefined": "for want of a positive example",
        },
        "class_heading": heading,
        "details": [dict(detail)] if has_detail else [],
    }


def partition_notes(partition: Mapping[str, Any], metric: Mapping[str, Any]) -> list[str]:
    """Explains the scores that a partition lacks. It tells nothing that their nulls do not."""
    title = partition["title"]
    if not partition["videos"]:
        return [f"{title}: there are no such videos, so there is no score."]
    absent = [name for name, found in partition["classes"].items() if found["score"] is None]
    if absent:
        return [f"{title}: left out of the mean {metric['undefined']}: {', '.join(absent)}."]
    return []
