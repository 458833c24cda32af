"""Turns lines into columns of numbers, one line at a time. It reads every form of table."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.header import Columns
from scorer.reading.text import PADDING, Line, full_width, raw_cells
from scorer.reading.values import NUMBER, frame_number_in, number_in
from scorer.rules.rules import Rules

Parser = Callable[[str], float]  # gives NaN for a cell that it cannot read

_KEY = re.compile(r"(.*)[/\\][^/\\]*?([0-9]{1,10})(?<![0-9]{11})(?:\.[A-Za-z]\w*)?")


class Cells(NamedTuple):
    """A block of rows. The frames in keys are among `numbers`, at the video's position."""

    lines: Sequence[int]
    numbers: dict[int, NDArray[Any]]  # by position
    names: list[str]  # the distinct cells of the video column
    name_of_row: NDArray[np.integer[Any]]
    unread: dict[tuple[int, int], str]  # by position and row, the text that was no number
    misfits: list[tuple[int, int]]  # the line and the width of each row that has a wrong width


def parsers_for(columns: Columns, rules: Rules) -> dict[int, Parser]:
    """Says how to read each column that holds numbers."""

    def class_in(cell: str) -> float:
        word = cell.strip(PADDING)
        if (index := rules.index_of(word)) is not None:
            return index
        return number_in(word) if NUMBER.fullmatch(word) else math.nan

    value_in = class_in if rules.values == "class" else number_in
    parsers: dict[int | None, Parser] = dict.fromkeys(columns.values.values(), value_in)
    parsers |= dict.fromkeys((*columns.probabilities, columns.time), number_in)
    parsers |= dict.fromkeys((columns.frame, columns.index), frame_number_in)
    return {at: parser for at, parser in parsers.items() if at is not None}


def split_key(key: str) -> tuple[str, float]:
    """Returns the video and the frame in a key. The frame is NaN if there is none.

    >>> split_key("crops/video45/00012.jpg")
    ('crops/video45', 12.0)
    """
    found = _KEY.fullmatch(key[-300:])
    return (found[1], float(found[2])) if found else (key, math.nan)


def read_cells(
    lines: Sequence[Line], separator: str | None, columns: Columns, parsers: dict[int, Parser]
) -> Cells:
    needed = max([*parsers, columns.video or 0]) + 1
    rows, numbers, misfits = [], [], []
    for number, text in lines:
        row = raw_cells(text, separator)
        width = max(len(row), full_width(text, separator))
        if not len(row) <= columns.filled_width <= width:
            misfits.append((number, len(row)))
        else:
            rows.append(row + [""] * (needed - len(row)))
            numbers.append(number)

    cells = Cells(numbers, {}, [], np.empty(0, np.int32), {}, misfits)
    for at, parser in parsers.items():
        texts = [row[at] for row in rows]
        _add_column(cells, at, texts, list(map(cache(parser) if rows[1:] else parser, texts)))
    if columns.video is None:
        return cells
    names = [row[columns.video].strip(PADDING) for row in rows]
    if columns.is_key:
        keys = list(map(split_key, names))
        _add_column(cells, columns.video, names, [frame for _, frame in keys])
        names = [name for name, _ in keys]
    distinct = {name: number for number, name in enumerate(dict.fromkeys(names))}
    name_of_row = np.array([distinct[name] for name in names], np.int32)
    return cells._replace(names=list(distinct), name_of_row=name_of_row)


def _add_column(cells: Cells, at: int, texts: list[str], numbers: list[float]) -> None:
    cells.numbers[at] = np.array(numbers, np.float64)
    if math.isnan(sum(numbers)):
        for row in np.flatnonzero(np.isnan(cells.numbers[at])).tolist():
            cells.unread[at, row] = texts[row].strip(PADDING)
