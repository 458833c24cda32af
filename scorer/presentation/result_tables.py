"""Tables from the JSON of a result or a summary, which a portal may have sent and filtered."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from scorer.metrics.base import AVERAGE
from scorer.presentation.table import Cell, Row, Table, Value
from scorer.scoring.result_json import CONFUSION

Json = Mapping[str, Any]


def result_tables(result: Json, digits: int = 3) -> list[Table]:
    """Gives the scores by class and partition, then each breakdown, then each detail."""
    partitions = [one for one in result["partitions"].values() if not one["breakdown"]]
    if not partitions:
        return []
    tables = [score_table(result, digits), *breakdown_tables(result, digits)]
    titles = [partition["title"] for partition in partitions]
    numbers = []
    for detail in result["details"]:
        key, title = detail["key"], detail["title"]
        if detail["type"] == "matrix":
            tables += [_matrix(title, key, partition) for partition in partitions]
        elif detail["type"] == "by_class":
            rows, footer = _by_class(partitions, key, AVERAGE)
            headings = [result["class_heading"], *titles]
            tables.append(Table(title, headings, rows, footer=footer, digits=digits))
        else:
            numbers.append([title, *(partition[key] for partition in partitions)])
    if numbers:
        tables.append(Table("Other metrics", ["Metric", *titles], numbers, digits=digits))
    for subtask in result.get("parts", ()):
        own = result_tables(subtask["result"], digits)
        tables += [in_subtask(subtask["name"], table) for table in own]
    return tables


def in_subtask(name: str, table: Table) -> Table:
    """Names the subtask that a table is of."""
    return replace(table, title=f"{capital(name)}: {table.title}")


def score_table(result: Json, digits: int = 3) -> Table:
    """Gives the scores by class and partition, in the shape of the FERA paper's Table III."""
    metric = result["metric"]
    partitions = [one for one in result["partitions"].values() if not one["breakdown"]]
    if not partitions:
        partitions = [{"title": "Overall", "classes": {}, **result}]
    rows, footer = _by_class(partitions, "score", metric["total_title"])
    if any(partition.get("interval") for partition in partitions):
        footer.append(["95% interval", *map(_interval, partitions)])
    elif result.get("interval"):  # a portal gives only this one, until the full analysis
        footer.append(["95% interval", *[""] * (len(partitions) - 1), _interval(result)])
    headings = [result["class_heading"], *(partition["title"] for partition in partitions)]
    note = interval_note(result)
    return Table(metric["class_title"], headings, rows, footer=footer, note=note, digits=digits)


def interval_note(result: Json) -> str:
    """Says for whom a result's interval holds. A portal of version 2.0 does not tell."""
    return str(result.get("resampling", {}).get("note", "")) if result.get("interval") else ""


def _interval(partition: Json) -> Value:
    low, high = partition.get("interval") or (None, None)
    return None if low is None or high is None else (low, high)


def summary_table(summary: Json) -> Table:
    """Gives what `Predictions.summary` says of each class."""
    rows = [[capital(row["name"]), row["text"]] for row in summary["rows"]]
    return Table("Predictions", summary["headings"], rows)


def has_own_total(total_title: str, classes: Collection[str]) -> bool:
    """Tells whether a total says more than the scores by class. The average of one does not."""
    return total_title != AVERAGE or len(classes) != 1


def _by_class(
    partitions: Sequence[Json], key: str, total_title: str
) -> tuple[list[Row], list[Row]]:
    """Gives a row for each class, and the footer with any total."""
    rows: list[Row] = [
        [capital(name), *(partition["classes"][name][key] for partition in partitions)]
        for name in partitions[0]["classes"]
    ]
    if not has_own_total(total_title, partitions[0]["classes"]):
        return rows, []
    totals = [total_title, *(partition[key] for partition in partitions)]
    return rows, [[Cell(total, bold=True) for total in totals]]


def breakdown_tables(result: Json, digits: int = 3) -> list[Table]:
    """Gives a table for each breakdown. It may have many groups, so they are the rows."""
    rows: dict[str, list[Row]] = {}
    for name, partition in result["partitions"].items():
        if column := partition["breakdown"]:
            row = [name.partition("=")[2], partition["videos"], partition["score"]]
            rows.setdefault(column, []).append([*row, _interval(partition)])
    title = result["metric"]["title"]
    headings = ["Videos", title, "95% interval"]
    return [
        Table(f"{title} by {column}", [capital(column), *headings], found, digits=digits)
        for column, found in rows.items()
    ]


def _matrix(title: str, key: str, partition: Json) -> Table:
    names = list(map(capital, partition["classes"]))
    rows = [[name, *row] for name, row in zip(names, partition[key], strict=True)]
    title, note = f"{title}: {partition['title'].lower()}", CONFUSION["description"]
    return Table(title, ["Predicted \\ truth", *names], rows, note=note)


def capital(name: str) -> str:
    return name[:1].upper() + name[1:]
