"""Table columns out of the scorer's results."""

from collections.abc import Mapping
from typing import Any

from baseline.report.published import AVERAGE
from baseline.report.table import Block, Cell, Columns

Json = Mapping[str, Any]

OURS = "This run"
PARTITION_COLUMNS = {"person_independent": "PI", "person_specific": "PS", "overall": "Overall"}
PARTITION_NOTE = (
    "PI is person independent and PS person specific. "
    "A class that a partition cannot score is n/a, and left out of its average."
)


def by_class(result: Json, partition: str = "overall", measure: str = "score") -> dict[str, Cell]:
    scores = result["partitions"][partition]
    classes = {name: found[measure] for name, found in scores["classes"].items()}
    return classes | {AVERAGE: scores[measure]}


def by_partition(result: Json, measure: str = "score") -> Columns:
    return {
        column: by_class(result, partition, measure)
        for partition, column in PARTITION_COLUMNS.items()
        if partition in result["partitions"]
    }


def confusion(result: Json, partition: str) -> Columns:
    scores = result["partitions"][partition]
    classes, columns = list(scores["classes"]), zip(*scores["confusion"], strict=True)
    return {
        truth: dict(zip(classes, counts, strict=True))
        for truth, counts in zip(classes, columns, strict=True)
    }


def naive(result: Json) -> Block:
    scores = by_class(result)
    if result["task"] == "au":
        return Block("Naive", {"All active": scores})
    expected = dict.fromkeys(scores, 1 / (len(scores) - 1))
    return Block("Naive", {"Drawn": scores, "Expected": expected})


def quoted(results: Json, track: str, columns: Columns, title: str = "Published") -> list[Block]:
    """The papers' numbers mean nothing beside a challenge with other classes."""
    return [Block(title, columns, quoted=True)] if results["tracks"][track]["is_fera"] else []


def found(results: Json, method: str, track: str, kind: str) -> Any:
    return results["methods"].get(method, {}).get(track, {}).get(kind)
