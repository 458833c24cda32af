"""Cuts a result down to what participants may see, since every digit hints at the labels."""

from collections.abc import Mapping, Sequence
from typing import Any

from scorer.formatting import round_interval, round_score
from scorer.scoring.resampling import with_note
from scorer.scoring.result_json import LEVELS, Json, Level, partition_notes

# The number of people and their own scores are left out: only whoever holds the truth sees them.
_OF_RESAMPLING = ("unit", "few_subjects")


def disclosed(result: Mapping[str, Any], level: Level) -> Json:
    """Copies what `level` allows from a result's JSON, so that anything new starts out hidden.

    Scores are rounded to four decimals and intervals to two, at every level.

    - "score": the overall score and its interval.
    - "classes": also the scores by class in each partition, and those of a track's subtasks.
    - "everything": also the other intervals, breakdowns, and details such as confusion matrices.
    """
    if level not in LEVELS:
        raise ValueError(f"The level must be one of {', '.join(LEVELS)}, not {level!r}.")
    allowed = LEVELS[: LEVELS.index(level) + 1]
    is_full = level == "everything"
    details = [detail for detail in result["details"] if detail["level"] in allowed]
    partitions = {
        name: _partition(partition, details, is_full)
        for name, partition in result["partitions"].items()
        if is_full or (level == "classes" and not partition["breakdown"])
    }
    if is_full:
        notes = list(result["notes"])
    else:
        metric = result["metric"]
        notes = [note for one in partitions.values() for note in partition_notes(one, metric)]
    shown = {
        "task": result["task"],
        "score": round_score(result["score"]),
        "interval": round_interval(result["interval"]),
        "resampling": with_note({key: result["resampling"][key] for key in _OF_RESAMPLING}),
        "partitions": partitions,
        "signature": result["signature"],
        "notes": notes,
        "metric": result["metric"],
        "class_heading": result["class_heading"],
        "details": details,
    }
    if "parts" in result and level != "score":
        shown["parts"] = [
            {"name": p["name"], "weight": p["weight"], "result": disclosed(p["result"], level)}
            for p in result["parts"]
        ]
    return shown


def _partition(partition: Json, details: Sequence[Json], is_full: bool) -> Json:
    classes = {
        name: _numbers(found, details, is_full) for name, found in partition["classes"].items()
    }
    return {
        "title": partition["title"],
        "breakdown": partition["breakdown"],
        "videos": partition["videos"],
        **_numbers(partition, details, is_full),
        "classes": classes,
    }


def _numbers(found: Json, details: Sequence[Json], is_full: bool) -> Json:
    """Copies the score, interval and details of a partition or a class."""
    shown: Json = {"score": round_score(found["score"])}
    if is_full:
        # A detail that was not worked out, such as 2AFC without confidences, stays as null.
        shown |= {key: None for key, value in found.items() if value is None}
        if "interval" in found:
            shown["interval"] = round_interval(found["interval"])
    for detail in details:
        key = detail["key"]
        if key in found:
            shown[key] = found[key] if detail["type"] == "matrix" else round_score(found[key])
    return shown
