"""Leaderboards and results as files for a paper."""

from typing import Literal

import pydantic_core

from app.challenges.models import Round
from app.core.formats import csv_table, latex_table
from app.core.tables import Json
from app.leaderboard.standings import Board, Standing, sorted_by
from scorer import PARTITIONS, format_score

Format = Literal["csv", "json", "tex"]
TableName = Literal["leaderboard", "classes"]
MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "tex": "application/x-tex"}

_LEADERBOARD_FIELDS: tuple[str, ...] = (
    *("rank", "name", "method", "score", "interval_low", "interval_high", "tied_with_leader"),
    *("person_independent", "person_specific", "submitted_at", "paper_url", "label_version"),
)


def export(board: Board, round_: Round, table: TableName, form: Format) -> bytes:
    standings = sorted_by(board, "overall", "")
    if table == "leaderboard":
        fields, rows = _LEADERBOARD_FIELDS, [_summary(board, each) for each in standings]
    else:
        fields = ("rank", "name", "partition", *board.classes, "mean")
        rows = [row for each in standings for row in _by_class(each)]
    if form == "csv":
        return csv_table(fields, rows)
    records: list[Json] = [dict(zip(fields, row, strict=True)) for row in rows]
    if form == "json":
        return pydantic_core.to_json(records, indent=1)
    caption = f"{round_.challenge.name}, {round_.phase.name}: {round_.track.metric}"
    if table == "leaderboard":
        return _latex_leaderboard(caption, records).encode()
    overall = [record for record in records if record["partition"] == "overall"]
    columns = (*board.classes, "mean")
    lines = [[each["name"], *(format_score(each[name]) for name in columns)] for each in overall]
    return latex_table(f"{caption} by class", ("Entry", *board.classes, "Mean"), lines).encode()


def result_as_latex(round_: Round, result: Json) -> str:
    """One submission in the shape of the challenge paper's Tables III and V."""
    partitions = result["partitions"] or {"overall": {"score": result["score"], "classes": {}}}
    rows = [
        [label, *(format_score(each["classes"][label]["score"]) for each in partitions.values())]
        for label in partitions["overall"]["classes"]
    ]
    rows.append(["Average", *(format_score(each["score"]) for each in partitions.values())])
    caption = f"{round_.challenge.name}: {round_.track.metric} on the test set"
    header = ["Class", *(PARTITIONS[name] for name in partitions)]
    return f"% {result['signature']}\n{latex_table(caption, header, rows)}"


def _summary(board: Board, standing: Standing) -> list[object]:
    return [
        standing.rank,
        standing.name,
        standing.method,
        standing.score,
        *(standing.interval or (None, None)),
        standing.tied_with_leader,
        standing.partitions.get("person_independent", {}).get("score"),
        standing.partitions.get("person_specific", {}).get("score"),
        standing.submitted_at,
        standing.paper_url,
        board.label_version,
    ]


def _by_class(standing: Standing) -> list[list[object]]:
    return [
        [standing.rank, standing.name, name, *partition["classes"].values(), partition["score"]]
        for name, partition in standing.partitions.items()
    ]


def _latex_leaderboard(caption: str, records: list[Json]) -> str:
    def line(each: Json) -> list[str]:
        low, high = each["interval_low"], each["interval_high"]
        return [
            f"{each['rank'] or ''}{'*' * (each['tied_with_leader'] and each['rank'] > 1)}",
            f"{each['name']} ({each['method']})" if each["method"] else each["name"],
            *(
                format_score(each[key])
                for key in ("person_independent", "person_specific", "score")
            ),
            "quoted" if low is None else f"{low:.2f}--{high:.2f}",
        ]

    header = ("Rank", "Entry", "PI", "PS", "Overall", "95% interval")
    note = (
        "PI: person independent. PS: person specific. "
        "A star marks entries that a paired test cannot tell from the leader."
    )
    return latex_table(f"{caption}. {note}", header, map(line, records))
