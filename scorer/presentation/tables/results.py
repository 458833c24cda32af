"""Tables from the JSON of a result or a summary, which a portal may have sent and filtered."""

from collections.abc import Mapping, Sequence
from typing import Any

from scorer.formatting import format_interval
from scorer.presentation.tables.table import Cell, Row, Table
from scorer.scoring.result_json import described

Json = Mapping[str, Any]


def result_tables(result: Json, digits: int = 3) -> list[Table]:
    """Gives the scores by class and partition, then each breakdown, then each detail."""
    result = described(result)
    partitions = [part for part in result["partitions"].values() if not part["breakdown"]]
    if not partitions:
        return []
    tables = [score_table(result, digits), *_breakdown_tables(result, digits)]
    titles = [partition["title"] for partition in partitions]
    numbers = []
    for detail in result["details"]:
        key, title = detail["key"], detail["title"]
        if detail["type"] == "matrix":
            tables += [_matrix(title, key, partition) for partition in partitions]
        elif detail["type"] == "by_class":
            *rows, mean = _by_class(partitions, key, "Average")
            headings = [result["class_heading"], *titles]
            tables.append(Table(title, headings, rows, footer=[mean], digits=digits))
        else:
            numbers.append([title, *(partition[key] for partition in partitions)])
    if numbers:
        tables.append(Table("Other metrics", ["Metric", *titles], numbers, digits=digits))
    return tables


def score_table(result: Json, digits: int = 3) -> Table:
    """Gives the scores by class and partition, in the shape of the FERA paper's Table III."""
    result = described(result)
    metric = result["metric"]
    partitions = [part for part in result["partitions"].values() if not part["breakdown"]]
    if not partitions:
        partitions = [{"title": "Overall", "classes": {}, **result}]
    *rows, total = _by_class(partitions, "score", metric["total_title"])
    footer = [total]
    if any(partition.get("interval") for partition in partitions):
        intervals = [format_interval(partition.get("interval")) for partition in partitions]
        footer.append(["95% interval", *intervals])
    headings = [result["class_heading"], *(partition["title"] for partition in partitions)]
    return Table(metric["class_title"], headings, rows, footer=footer, digits=digits)


def summary_table(summary: Json) -> Table:
    """Gives what `Predictions.summary` says of each class."""
    rows = [[capital(row["name"]), row["text"]] for row in summary["rows"]]
    return Table("Predictions", summary["headings"], rows)


def _by_class(partitions: Sequence[Json], key: str, total_title: str) -> list[Row]:
    rows: list[Row] = [
        [capital(name), *(partition["classes"][name][key] for partition in partitions)]
        for name in partitions[0]["classes"]
    ]
    totals = [total_title, *(partition[key] for partition in partitions)]
    return [*rows, [Cell(total, bold=True) for total in totals]]


def _breakdown_tables(result: Json, digits: int) -> list[Table]:
    """Gives a table for each breakdown. It may have many groups, so they are the rows."""
    rows: dict[str, list[Row]] = {}
    for name, part in result["partitions"].items():
        if column := part["breakdown"]:
            row = [name.partition("=")[2], part["videos"], part["score"]]
            rows.setdefault(column, []).append([*row, format_interval(part["interval"])])
    title = result["metric"]["title"]
    headings = ["Videos", title, "95% interval"]
    return [
        Table(f"{title} by {column}", [capital(column), *headings], found, digits=digits)
        for column, found in rows.items()
    ]


def _matrix(title: str, key: str, partition: Json) -> Table:
    names = list(map(capital, partition["classes"]))
    rows = [[name, *row] for name, row in zip(names, partition[key], strict=True)]
    return Table(f"{title}: {partition['title'].lower()}", ["Predicted \\ truth", *names], rows)


def capital(name: str) -> str:
    return name[:1].upper() + name[1:]
