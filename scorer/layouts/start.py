"""Finds where a table's rows start, and from the lines above them what its columns are."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from scorer.layouts import header
from scorer.layouts.header import Columns
from scorer.layouts.headings import is_header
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
from scorer.reading.values import is_value, number_in

MOST_LINES_ABOVE = 200
MOST_TITLES = 10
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
    rest: list[Line] = []  # what follows the header, or all lines while there is none
    for line in map(Line, range(1, len(lines) + 1), lines):
        if is_blank(line.text) or line.text.lstrip('"').startswith("sep="):
            continue
        kind = _kind_of(line.text, wanted)
        if is_comment(line.text):
            if kind == "header" and not (heading or rest):  # as numpy.savetxt writes it
                heading = line
        elif kind == "header" and not any(_is_row_of(above, line, wanted) for above in rest):
            heading, rest = line, []
        else:
            rest.append(line)
            if kind == "values" or len(rest) == MOST_TITLES:
                break
    if not rest:
        raise Unreadable(NO_ROWS, f"it ends after {quoted(heading.text)}" if heading else "")
    if not heading and rest[1:] and wanted.names[1:] and _kind_of(rest[0].text, wanted) == "words":
        raise Unreadable(header.lacks_columns(wanted), quoted(rest[0].text), rest[0].number)
    return heading, rest[0]


def _is_row_of(line: Line, heading: Line, wanted: Wanted) -> bool:
    """Says whether a line above a header is data, which must not be skipped as a title."""
    is_alike = separator_of(line.text) == separator_of(heading.text)
    is_as_wide = len(_names_in(line.text)) >= len(_names_in(heading.text))
    return is_alike and is_as_wide and _kind_of(line.text, wanted) == "mixed"


def _names_in(line: str) -> list[str]:
    cells = cells_of(line.lstrip(" #%")) or [""]
    if cells == ["", "0"]:  # as pandas heads a series without a name
        return ["", "label"]
    # BP4D's header of AU numbers comes back from numpy as 0.0, 1.0, 2.0 and so on.
    if len(cells) > 2 and all(number_in(cell) == at for at, cell in enumerate(cells)):
        return list(map(str, range(len(cells))))
    return cells


@lru_cache(maxsize=256)
def _kind_of(line: str, wanted: Wanted) -> str:
    """Returns "header", or what the line's cells are: "values", "words" or "mixed"."""
    rules, cells = wanted.rules, _names_in(line)
    if _is_class(line, wanted):
        return "values"
    if is_header(cells, wanted) and not (is_comment(line) and _is_prose(line, cells)):
        return "header"
    count = sum(is_value(cell) or rules.index_of(cell) is not None for cell in cells)
    if count == len(cells) and len(cells) >= min(2, len(wanted.names)):
        return "values"
    return "mixed" if count else "words"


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
    # R leaves its row names without a heading. A decimal comma must not pass for that.
    if len(row) == len(names) + 1 > 1 and names[0] and (separator != "," or first[0] == '"'):
        names.insert(0, "")
    if names:
        return separator, header.named_columns(names, row, width, wanted, target)
    return separator, header.unnamed_columns(row, width, wanted, target)
