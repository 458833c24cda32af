"""Which column of an AU table is which, from its header and its first row."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from scorer.problems import Fault, Unreadable, counted, listed
from scorer.protocol import AuProtocol
from scorer.reading.text import PADDING, Line, cells_of, is_comment, separator_of

NUMBER = re.compile(r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# Spreadsheets translate the two words when they save.
TRUE_WORDS = frozenset({"true", "t", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"})
FALSE_WORDS = frozenset({"false", "f", "falsch", "faux", "falso", "onwaar"})
MISSING_WORDS = frozenset({"nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none"})
_VALUE_WORDS = TRUE_WORDS | FALSE_WORDS | MISSING_WORDS | {"inf", "-inf"}

_AU_NAME = re.compile(r"(?<![a-z])(?:au|ad|action[ _.]?unit)[ _.-]*(\d{1,4})(?!\d)", re.I)
_SPACED_AU = re.compile(r"\b(au|ad) (?=\d)", re.I)
_NUMBERED = re.compile(r"(\D*?|.*\D)(\d{1,4})(?:\.0)?", re.ASCII)
_INDEX_NAME = re.compile(
    r"|#|[inx]|nr?\.?|no\.?|idx|index|rows?|row.?names?|unnamed.*|level_0|\.\.\.1"
    r"|(?:frames?|image)(?:.?(?:id|idx|index|no\.?|nr|num|number|#))?",
    re.I,
)
_TIME_NAME = re.compile(r"t|time.*|seconds|ms", re.I)


class Layout(NamedTuple):
    """Positions count cells from 0. `aus` gives the AU at each position that holds one."""

    separator: str | None
    width: int
    aus: dict[int, int]
    counters: tuple[int, ...] = ()
    clocks: tuple[int, ...] = ()


@lru_cache(maxsize=32)
def plain_layout(separator: str | None, width: int, columns: int) -> Layout:
    """Column k is AU k, after an index column if there is one too many."""
    extra = width - columns
    aus = {extra + position: position + 1 for position in range(columns)}
    return Layout(separator, width, aus, tuple(range(extra)))


def is_data(line: str, protocol: AuProtocol) -> bool:
    """Tells the first row of values from the titles and headers above it."""
    if is_comment(line):
        return False
    cells = cells_of(line)
    filled = [cell for cell in cells if cell]
    values = [cell for cell in filled if NUMBER.fullmatch(cell) or cell.lower() in _VALUE_WORDS]
    width = max(len(cells), line.count(separator_of(line) or "\n") + 1)
    if 2 * len(values) <= len(filled) or width < min(3, len(protocol.aus)):
        return False
    return not _is_numeric_header(values, protocol)


def _is_numeric_header(values: list[str], protocol: AuProtocol) -> bool:
    prefix, numbers = _numbering(values)
    if prefix or len(set(numbers)) < len(values) or max(numbers, default=0) < 2:
        return False
    return (max(numbers) - min(numbers) == len(numbers) - 1 and min(numbers) <= 1) or set(
        numbers
    ) >= set(protocol.aus)


def _numbering(cells: Sequence[str]) -> tuple[str, list[int]]:
    """The common prefix and the numbers of the closing run of names such as V1, V2, V3."""
    prefix, numbers = None, []
    for cell in reversed(cells):
        found = _NUMBERED.fullmatch(cell)
        if not found or prefix not in (None, found[1]):
            break
        prefix = found[1]
        numbers.append(int(found[2]))
    return prefix or "", numbers[::-1]


def _aus_in_header(cells: list[str], protocol: AuProtocol) -> dict[int, int]:
    named = {at: int(found[1]) for at, cell in enumerate(cells) if (found := _AU_NAME.search(cell))}
    if 2 * len(named) >= len(protocol.aus):
        return named
    _, numbers = _numbering(cells)
    start, given = len(cells) - len(numbers), set(numbers)
    if sorted(numbers) == list(range(protocol.columns)):
        return {start + at: number + 1 for at, number in enumerate(numbers)}
    is_full = sorted(numbers) == list(range(1, protocol.columns + 1))
    used = {*protocol.aus, *(mask.when for mask in protocol.masks)}
    if is_full or set(protocol.aus) <= given <= used:
        return {start + at: number for at, number in enumerate(numbers)}
    return {}


def find_layout(above: Sequence[Line], first: Line, protocol: AuProtocol) -> Layout | None:
    """None if no header names the columns and there are too few or too many of them."""
    separator, row = separator_of(first.text), cells_of(first.text)
    # A real header outranks a comment, but numpy.savetxt writes its header as one.
    for line in sorted(reversed(above), key=lambda line: is_comment(line.text)):
        names = cells_of(_SPACED_AU.sub(r"\1", line.text.lstrip(" #%")))
        aus = _aus_in_header(names, protocol)
        if not aus:
            continue
        if is_comment(line.text) and len(names) > len(row):
            skipped = len(names) - len(row)  # as in "# columns: AU1 AU2"
            if min(aus) < skipped:
                continue
            names, aus = names[skipped:], {at - skipped: au for at, au in aus.items()}
        if len(names) == len(row) - 1:  # R leaves the row names without a heading
            names, aus = ["", *names], {at + 1: au for at, au in aus.items()}
        is_remark = is_comment(line.text) or line is not _last_uncommented(above)
        if len(names) == len(row) or not (is_remark or _is_title(names, row, protocol)):
            return _named_layout(line, names, aus, row, separator, protocol)
    margin = next(at for at, cell in enumerate(row) if cell)
    if margin and len(row) - margin == protocol.columns:
        return plain_layout(separator, len(row), protocol.columns)._replace(counters=())
    if len(row) - protocol.columns in (0, 1):
        return plain_layout(separator, len(row), protocol.columns)
    return None


def _last_uncommented(lines: Sequence[Line]) -> Line | None:
    return next((line for line in reversed(lines) if not is_comment(line.text)), None)


def _is_title(names: list[str], row: list[str], protocol: AuProtocol) -> bool:
    """Such as "Results for AU1, AU2, ..." above a full table."""
    return len(row) >= protocol.columns > 2 * len(names)


def _named_layout(
    header: Line,
    names: list[str],
    aus: dict[int, int],
    row: list[str],
    separator: str | None,
    protocol: AuProtocol,
) -> Layout:
    numbers = list(aus.values())
    if twice := [f"AU{au}" for au in dict.fromkeys(numbers) if numbers.count(au) > 1]:
        fault = Fault("bad_header", "The header names an AU twice", "Keep one column for each AU.")
        raise Unreadable(fault, listed(twice), header.number)
    if absent := [f"AU{au}" for au in protocol.aus if au not in numbers]:
        fault = Fault(
            "missing_columns",
            "The header lacks scored AUs",
            "Add a column for each, filled with 0 if your system does not detect that AU.",
        )
        raise Unreadable(fault, listed(absent, 12), header.number)
    others = {
        at: name.strip(PADDING)
        for at, name in enumerate(names)
        if at not in aus and (name or any(row[at : at + 1]))
    }
    counters = tuple(at for at, name in others.items() if _INDEX_NAME.fullmatch(name))
    clocks = tuple(at for at, name in others.items() if _TIME_NAME.fullmatch(name))
    known = {at: au for at, au in aus.items() if 1 <= au <= protocol.columns}
    return Layout(separator, len(names), known, counters, clocks)


def column_fault(protocol: AuProtocol) -> Fault:
    return Fault(
        "wrong_columns",
        "The number of columns is wrong",
        f"Fill every cell of every row: {protocol.columns} columns, where column k is AU k,"
        " or as many as the header names.",
    )


def shape_fault(rows: int, first: Line, frames: int | None, protocol: AuProtocol) -> Unreadable:
    """Explains a table whose columns could not be told apart."""
    width, scored = len(cells_of(first.text)), len(protocol.aus)
    shape = f"{counted(rows, 'row')} of {counted(width, 'column')}"
    wide_as_video = frames is None or width - frames in (0, 1)
    if rows in (protocol.columns, scored) and rows != frames and wide_as_video:
        return Unreadable(transposed(protocol), shape)
    if width - scored in (0, 1):
        fault = Fault(
            "unnamed_columns",
            f"A table has {scored} unnamed columns instead of {protocol.columns}, so it is unclear"
            " which AU is which",
            f"Add a header line such as {','.join(protocol.classes)}, or write all"
            f" {protocol.columns} columns, where column k is AU k.",
        )
        return Unreadable(fault, counted(width, "column"), first.number)
    detail = f"{counted(width, 'column')} instead of {protocol.columns}"
    return Unreadable(column_fault(protocol), detail, first.number)


def transposed(protocol: AuProtocol) -> Fault:
    return Fault(
        "transposed",
        "A table is transposed, with frames in columns",
        f"Transpose it, to one row per frame and {protocol.columns} columns.",
    )
