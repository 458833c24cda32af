"""Which column of an AU table is which, from the lines above it and its first row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from scorer.layouts.fera.au_header import Header, mentioned_aus, read_header
from scorer.problems import Fault, Unreadable, counted, listed
from scorer.reading.text import Line, cells_of, full_width, is_comment, separator_of
from scorer.rules.rules import Rules

_INDEX_NAME = re.compile(
    r"|#|[inx]|nr?\.?|no\.?|idx|index|rows?|row.?names?|unnamed.*|level_0|\.\.\.1"
    r"|(?:frames?|image)(?:.?(?:id|idx|index|no\.?|nr|num|number|#))?",
    re.I,
)
_TIME_NAME = re.compile(r"t|time.*|seconds|ms", re.I)
NAMED_TWICE = Fault("bad_header", "The header names an AU twice", "Keep one column for each AU.")
LACKS_AUS = Fault(
    "missing_columns",
    "The header lacks scored AUs",
    "Add a column for each, filled with 0 if your system does not detect that AU.",
)

# For each cell of a table's first row, whether it holds anything.
Filled = tuple[bool, ...]


@dataclass(frozen=True)
class Layout:
    """Positions count cells from 0. Counters must go up by one, and clocks must go up."""

    separator: str | None
    width: int
    aus: dict[int, int]
    counters: tuple[int, ...] = ()
    clocks: tuple[int, ...] = ()
    is_named: bool = False  # by a header that says which AU each column is

    @cached_property
    def margin(self) -> int | None:
        """How many cells come before the AUs. None if others lie among or after them."""
        others = self.width - len(self.aus)
        return others if min(self.aus) == others else None

    @cached_property
    def counts_from_one(self) -> bool:
        return list(self.aus.values()) == list(range(1, len(self.aus) + 1))


@lru_cache(maxsize=32)
def plain_layout(separator: str | None, width: int, columns: int) -> Layout:
    """Column k is AU k, after an index column if there is one too many."""
    extra = width - columns
    aus = {extra + position: position + 1 for position in range(columns)}
    return Layout(separator, width, aus, tuple(range(extra)))


def find_layout(above: Sequence[Line], first: Line, rules: Rules) -> Layout | None:
    """None if no header names the columns and there are too few or too many of them."""
    separator, row = separator_of(first.text), tuple(map(bool, cells_of(first.text)))
    if layout := _layout_for(tuple(above), row, separator, rules):
        return layout
    # Confidences may leave their last, unscored columns empty.
    width = full_width(first.text, separator)
    fits = len(row) < rules.columns and width - rules.columns in (0, 1)
    return plain_layout(separator, width, rules.columns) if fits else None


@lru_cache(maxsize=16)  # the files of one submission are alike in all of these
def _layout_for(
    above: tuple[Line, ...], row: Filled, separator: str | None, rules: Rules
) -> Layout | None:
    # The nearest real header outranks a comment, but numpy.savetxt writes its header as one.
    for line in sorted(above, key=lambda line: (is_comment(line.text), -line.number)):
        if header := _header_for(row, line.text, rules):
            check_names(header, rules, line.number)
            return _named_layout(header, row, separator, rules)
    margin = row.index(True)
    if margin and len(row) - margin == rules.columns:
        return replace(plain_layout(separator, len(row), rules.columns), counters=())
    if len(row) - rules.columns in (0, 1):
        return plain_layout(separator, len(row), rules.columns)
    return None


def _header_for(row: Filled, line: str, rules: Rules) -> Header | None:
    """The line as this row's header, or None if it is only a title or a remark."""
    header, fitting = read_header(line, rules), (len(row), len(row) - 1)
    if not header.aus:
        return None
    is_prose = len(header.aus) < len(header.names) and (is_comment(line) or " " in line)
    if is_prose and len(header.names) != len(row) and len(mentioned_aus(line).names) in fitting:
        header = mentioned_aus(line)
    if len(header.names) in fitting and (not is_prose or 2 * len(header.aus) >= len(rules.aus)):
        # R leaves the row names without a heading.
        return header if len(header.names) == len(row) else header.after_index()
    # What does not fit the row is still a header if it lists most columns, so that the rows are
    # refused rather than read by position.
    lists_most = 2 * len(header.aus) > (rules.columns if is_comment(line) else len(row))
    return header if lists_most else None


def check_names(header: Header, rules: Rules, line: int | None = None) -> None:
    times = Counter(header.aus.values())
    if twice := [f"AU{au}" for au, count in times.items() if count > 1]:
        raise Unreadable(NAMED_TWICE, listed(twice), line)
    if absent := [f"AU{au}" for au in rules.aus if au not in times]:
        raise Unreadable(LACKS_AUS, listed(absent, 12), line)


def _named_layout(header: Header, row: Filled, separator: str | None, rules: Rules) -> Layout:
    others = {
        at: name
        for at, name in enumerate(header.names)
        if at not in header.aus and (name or any(row[at : at + 1]))
    }
    counters = tuple(at for at, name in others.items() if _INDEX_NAME.fullmatch(name))
    clocks = tuple(at for at, name in others.items() if _TIME_NAME.fullmatch(name))
    known = {at: au for at, au in header.aus.items() if 1 <= au <= rules.columns}
    return Layout(separator, len(header.names), known, counters, clocks, header.names_aus)


def shape_fault(rows: int, first: Line, frames: int | None, rules: Rules) -> Unreadable:
    """Explains a table whose columns could not be told apart."""
    width, scored = len(cells_of(first.text)), len(rules.aus)
    wide_as_video = width != scored if frames is None else width - frames in (0, 1)
    if rows in (rules.columns, scored) and rows != frames and wide_as_video:
        shape = f"{counted(rows, 'row')} of {counted(width, 'column')}"
        return Unreadable(transposed(rules), shape)
    if width - scored in (0, 1):
        fault = Fault(
            "unnamed_columns",
            f"A table has {scored} unnamed columns instead of {rules.columns}, so it is unclear"
            " which AU is which",
            f"Add a header line such as {','.join(rules.classes)}, or write all"
            f" {rules.columns} columns, where column k is AU k.",
        )
        return Unreadable(fault, line=first.number)
    detail = f"{counted(width, 'column')} instead of {rules.columns}"
    return Unreadable(wrong_columns(rules), detail, first.number)


def wrong_columns(rules: Rules) -> Fault:
    return Fault(
        "wrong_columns",
        "The number of columns is wrong, or a cell is empty",
        f"Fill every cell of every row: {rules.columns} columns, where column k is AU k,"
        " or as many as the header names.",
    )


def transposed(rules: Rules) -> Fault:
    return Fault(
        "transposed",
        "A table is transposed, with frames in columns",
        f"Transpose it, to one row per frame and {rules.columns} columns.",
    )
