"""Finds where a table's rows start, and from the lines above them what its columns are."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from scorer.layouts import header
from scorer.layouts.header import Columns
from scorer.layouts.job import Wanted
from scorer.problems import Fault, Unreadable, quoted
from scorer.reading.text import (
    PADDING,
    TRAILING,
    Line,
    cells_of,
    full_width,
    is_blank,
    is_comment,
    raw_cells,
    separator_of,
)
from scorer.reading.values import is_value

MOST_LINES_ABOVE = 200
NO_ROWS = Fault("empty_file", "A file holds no rows", "Write one row for each frame or video.")


class Start(NamedTuple):
    separator: str | None
    columns: Columns
    line: int  # the number of the first row's line
    blocks: Iterator[str]  # the text from that line on


def find_start(blocks: Iterator[str], wanted: Wanted, target: int | None) -> Start:
    """Skips what stands above the header. Without a header, every line is taken for a row."""
    text, lines = "", []
    for block in blocks:
        text += block
        lines = text.split("\n", MOST_LINES_ABOVE)[:-1]
        if len(lines) == MOST_LINES_ABOVE:
            break
    heading, first = _header_and_first_row(lines, wanted)
    try:
        separator, columns = _columns(heading and heading.text, first.text, wanted, target)
    except Unreadable as error:
        raise Unreadable(error.fault, error.detail, (heading or first).number) from error
    offset = sum(len(line) + 1 for line in lines[: first.number - 1])
    return Start(separator, columns, first.number, chain([text[offset:]], blocks))


def _header_and_first_row(lines: list[str], wanted: Wanted) -> tuple[Line | None, Line]:
    heading: Line | None = None
    above: list[Line] = []
    for line in map(Line, range(1, len(lines) + 1), lines):
        if is_blank(line.text) or line.text.lstrip('"').startswith("sep="):
            continue
        kind = _kind_of(line.text, wanted)
        if kind == "header" and not (heading and is_comment(line.text)):
            heading, above = line, []
        elif not is_comment(line.text):
            above.append(line)
            if kind == "row":
                break
    if not above:
        raise Unreadable(NO_ROWS, f"it ends after {quoted(heading.text)}" if heading else "")
    if not heading and len(above) > 1 and len(wanted.names) > 1:
        heading = above[-2]
        raise Unreadable(header.lacks_columns(wanted), quoted(heading.text), heading.number)
    return heading, above[0]


def _names_in(line: str) -> list[str]:
    return cells_of(line.lstrip(" #%")) or [""]


@lru_cache(maxsize=256)
def _kind_of(line: str, wanted: Wanted) -> str:
    """Returns "header", "row", or "other" for a title or a row that cannot be read."""
    rules, cells = wanted.rules, _names_in(line)
    if _is_class(line, wanted):
        return "row"
    if header.is_header(cells, wanted) and not (is_comment(line) and _is_prose(line, cells)):
        return "header"
    count = sum(is_value(cell) or rules.index_of(cell) is not None for cell in cells)
    is_prose = separator_of(line) is None and len(cells) > count + 1
    return "row" if count and not is_prose else "other"


def _is_prose(line: str, cells: list[str]) -> bool:
    return any(map(is_value, cells)) or ":" in line


def _is_class(line: str, wanted: Wanted) -> bool:
    rules = wanted.rules
    return rules.values == "class" and rules.index_of(line.strip(TRAILING + PADDING)) is not None


@lru_cache(maxsize=256)
def _columns(
    heading: str | None, first: str, wanted: Wanted, target: int | None
) -> tuple[str | None, Columns]:
    separator = separator_of(heading.lstrip(" #%")) if heading else None
    if separator is None or separator not in first:
        separator = separator_of(first)
    if separator is None and (len(first.split()) == 1 or _is_class(first, wanted)):
        separator = ","
    names = _names_in(heading) if heading else []
    # In a single column, a comma can only be a decimal mark.
    if len(names) == 1 and separator == "," and wanted.rules.values == "real" and is_value(first):
        separator = ";"
    row = [cell.strip(PADDING) for cell in raw_cells(first, separator)]
    width = max(len(row), full_width(first, separator))
    if names:
        return separator, header.named_columns(names, row, width, wanted, target)
    return separator, header.unnamed_columns(row, width, wanted, target)
