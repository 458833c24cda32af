"""Table columns out of the scorer's results."""

from collections.abc import Mapping
from typing import Any

from baseline.tables.published import AVERAGE
from baseline.tables.table import Block, Cell, Columns

Json = Mapping[str, Any]

TOTALS = {"Average": AVERAGE, "Accuracy": "accuracy", "Macro F1": AVERAGE}  # Keys of tables.json.
OURS = "This run"
PARTITION_COLUMNS = {"person_independent": "PI", "person_specific": "PS", "overall": "Overall"}
SCORED_ON = {"test": "test set", "val": "validation set", "cross_validation": "cross-validation"}
CONFUSION_NOTE = "Rows are predictions and columns the truth, the reverse of scikit-learn."
PARTITION_NOTE = (
    "PI is person independent and PS person specific. "
    "A class that a partition cannot score is n/a, and left out of its average."
)


def by_class(result: Json, partition: str = "overall", measure: str = "score") -> dict[str, Cell]:
    scores = result["partitions"][partition]
    classes = {name: own[measure] for name, own in scores["classes"].items()}
    total = result["metric"]["total_title"]
    return classes | {TOTALS.get(total, total): scores[measure]}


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


def naive(results: Json, track: str, kind: str) -> Block:
    """Give the naive answers' scores. Drawn classes also get their expected rate."""
    facts, scores = results["tracks"][track], by_class(results["naive"][track][kind])
    if facts["values"] == "binary":
        return Block("Naive", {"All active": scores})
    if facts["values"] == "real":
        return Block("Naive", {"Training mean": scores})
    if facts["values"] == "parts":
        return Block("Naive", {"In each subtask": scores})
    if facts["metric"] not in ("recall", "accuracy"):
        return Block("Naive", {"Drawn": scores})
    expected = dict.fromkeys(scores, 1 / (len(scores) - 1))
    return Block("Naive", {"Drawn": scores, "Expected": expected})


def quoted(results: Json, track: str, columns: Columns, title: str = "Published") -> list[Block]:
    """Give the papers' numbers as a block, unless the track has other classes than theirs."""
    return [Block(title, columns, quoted=True)] if results["tracks"][track]["as_published"] else []


def look_up(results: Json, method: str, track: str, kind: str) -> Any:
    """Give one of a method's results, such as `test`; None if it has none for the track."""
    return results["methods"].get(method, {}).get(track, {}).get(kind)


def results_by_method(results: Json, track: str, kind: str) -> dict[str, Json]:
    """Give the scorer's result of each method that has one, by the method's title."""
    scored = {
        title: look_up(results, name, track, kind) for name, title in results["titles"].items()
    }
    return {title: result for title, result in scored.items() if result}
