"""Leaderboards and results as files for a paper."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import pydantic_core

import scorer
from app.core.formats import csv_table
from app.core.tables import Json
from app.leaderboard.entries import Board, Entry, sorted_by
from app.models.challenges import Part, Round

Format = Literal["csv", "json", "tex"]
TableName = Literal["leaderboard", "classes"]
MEDIA_TYPES = {"csv": "text/csv", "json": "application/json", "tex": "application/x-tex"}

_Records = tuple[list[str], list[list[object]]]
_SUBJECT_PARTITIONS = {"person_independent": "PI", "person_specific": "PS"}
# Scores that are already rounded to four decimals could be one off if printed with three.
_DIGITS = 4
_UNRANKED_MARK = "†"


def export(board: Board, round_: Round, table: TableName, form: Format) -> bytes:
    entries = sorted_by(board)
    if form == "tex":
        caption = f"{round_.challenge.name}, {round_.phase.name}: {board.metric.title}"
        caption += "" if board.part == "whole" else f" on the {board.part} part"
        paper_table = _ranking_table if table == "leaderboard" else _class_table
        return paper_table(board, entries, caption).to_latex().encode()
    records = _ranking_records if table == "leaderboard" else _class_records
    return records_as(form, *records(board, entries))


def records_as(form: Format, fields: Sequence[str], rows: Sequence[Sequence[object]]) -> bytes:
    """Writes rows as CSV, or else as a JSON list of objects."""
    if form == "csv":
        return csv_table(fields, rows)
    return pydantic_core.to_json([dict(zip(fields, row, strict=True)) for row in rows], indent=1)


def result_as_latex(round_: Round, result: Json, part: Part) -> str:
    """Writes one submission's tables, as far as its result shows them."""
    scores, *others = scorer.result_tables(result, _DIGITS) or [scorer.score_table(result, _DIGITS)]
    where = "the test set" if part == "whole" else f"the {part} part of the test set"
    caption = f"{round_.challenge.name}: {result['metric']['title']} on {where}"
    tables = [replace(scores, title=caption), *others]
    return "\n".join([f"% {result['signature']}", *(table.to_latex() for table in tables)])


def _ranking_records(board: Board, entries: list[Entry]) -> _Records:
    fields = [
        *("rank", "name", "method", "score", "interval_low", "interval_high", "tied_with_leader"),
        *_SUBJECT_PARTITIONS,
        *("submitted_at", "paper_url", "label_version", "institution", "code_url", "unranked"),
        "code_checked",
    ]
    rows: list[list[object]] = [
        [
            entry.rank,
            entry.name,
            entry.method,
            entry.score,
            *(entry.interval or (None, None)),
            entry.tied_with_leader,
            *(entry.score_in(partition) for partition in _SUBJECT_PARTITIONS),
            entry.submitted_at,
            entry.paper_url,
            board.label_version,
            entry.institution,
            entry.code_url,
            entry.unranked,
            entry.code_checked,
        ]
        for entry in entries
    ]
    if board.part == "whole":
        return fields, rows
    for row, entry in zip(rows, entries, strict=True):
        row += [board.part, entry.public_score, entry.move]
    return [*fields, "part", "public_score", "move"], rows


def _class_records(board: Board, entries: list[Entry]) -> _Records:
    before = ["rank", "name", "partition"]
    after = ["mean" if board.metric.is_class_mean else "score", "institution", "unranked"]
    classes = [f"class {name}" if name in before + after else name for name in board.classes]
    rows: list[list[object]] = [
        [
            entry.rank,
            entry.name,
            name,
            *partition["classes"].values(),
            partition["score"],
            entry.institution,
            entry.unranked,
        ]
        for entry in entries
        for name, partition in entry.partitions.items()
    ]
    return before + classes + after, rows


def _ranking_table(board: Board, entries: list[Entry], caption: str) -> scorer.Table:
    partitions = [name for name in _SUBJECT_PARTITIONS if name in board.partitions]
    has_public = board.part == "private"
    has_institutions = any(entry.institution for entry in entries)

    def row(entry: Entry) -> list[str | float | None]:
        texts = [
            _rank_text(entry),
            f"{entry.name} ({entry.method})" if entry.method else entry.name,
        ]
        if has_institutions:
            texts.append(entry.institution)
        scores = [entry.score_in(name) for name in (*partitions, "overall")]
        interval = scorer.format_interval(entry.interval) if entry.submitted_at else "quoted"
        public = [entry.public_score, scorer.format_move(entry.move)] if has_public else []
        return [*texts, *scores, interval, *public]

    headings = ["Rank", "Entry", "Institution"] if has_institutions else ["Rank", "Entry"]
    notes = [
        f"{_SUBJECT_PARTITIONS[name]}: {board.partitions[name].lower()}." for name in partitions
    ]
    notes.append(f"{scorer.TIED} marks entries that a paired test cannot tell from the best.")
    notes.append(board.resampling)
    if not board.metric.higher_is_better:
        notes.append("Lower is better.")
    if any(entry.unranked for entry in entries):
        notes.append(_unranked_note(board))
    numbers = [*(_SUBJECT_PARTITIONS[name] for name in partitions), "Overall", "95% interval"]
    return scorer.Table(
        caption,
        [*headings, *numbers, *(["Public", "Move"] if has_public else [])],
        [row(entry) for entry in entries],
        note=" ".join(notes),
        digits=_DIGITS,
        text_columns=len(headings),
    )


def _class_table(board: Board, entries: list[Entry], caption: str) -> scorer.Table:
    rows = [
        [
            scorer.Cell(entry.name, mark=_UNRANKED_MARK if entry.unranked else ""),
            *(entry.score_in("overall", label) for label in board.classes),
            entry.score,
        ]
        for entry in entries
        if entry.partitions
    ]
    total = "Mean" if board.metric.is_class_mean else board.metric.title
    note = _unranked_note(board) if any(entry.unranked for entry in entries) else ""
    headings = ["Entry", *board.classes, total]
    return scorer.Table(f"{caption} by class", headings, rows, note=note, digits=_DIGITS)


def _unranked_note(board: Board) -> str:
    unchosen = "not chosen, " if board.part == "private" else ""
    return (
        f"{_UNRANKED_MARK} Not ranked: {unchosen}sent by an organiser, or after the full analysis."
    )


def _rank_text(entry: Entry) -> str:
    if not entry.rank:
        return _UNRANKED_MARK if entry.unranked else ""
    return (
        f"{entry.rank} {scorer.TIED}"
        if entry.tied_with_leader and entry.rank > 1
        else str(entry.rank)
    )
