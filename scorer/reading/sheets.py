"""Reads one table of text that someone keeps in a spreadsheet, such as the subjects table."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from scorer.limits import LABEL_LIMITS, MIB, MOST_VIDEOS, too_much
from scorer.names import words
from scorer.problems import Fault, Unreadable, counted, quoted
from scorer.reading.files import Budget
from scorer.reading.formats import kind_by_ending, unsupported
from scorer.reading.header.roles import best_for, role_of
from scorer.reading.sources import Source, open_source
from scorer.reading.text import (
    Line,
    cells_of,
    content_lines,
    full_width,
    is_blank,
    separator_of,
)
from scorer.reading.values import is_value

NO_SHEET = Fault("no_table", "The table was not found", "Give one CSV file.")
LINES_TO_JUDGE = 50


class Sheet(NamedTuple):
    """A table's headings, which are empty if it has no header, and its rows.

    A row is its line's number and its cells, padded with empty ones to the header's width.
    """

    headings: list[str]
    rows: list[tuple[int, list[str]]]

    def columns(self, role: str) -> list[int]:
        """Gives the positions of the headings that best suit a role of `role_of`."""
        return best_for(role, dict(enumerate(self.headings)))


def read_sheet(
    source: Source,
    is_header: Callable[[list[str]], object] | None = None,
    *,
    name: str = "labels",
    most_rows: int = 3 * MOST_VIDEOS,
    keep_empty_rows: bool = False,
) -> Sheet:
    """Reads the source's one text file, or the one with `name` in its name, or raises `Refused`.

    The header is the first line whose cells pass `is_header`. Without that test, it is the line
    of names above the first numbers. Titles above it and comments are skipped. So are rows of
    empty cells, unless they stand between others and `keep_empty_rows` is set.
    """
    lines = _lines_of(source, name, most_rows, keep_empty_rows)
    filled = [at for at, line in enumerate(lines) if not is_blank(line.text)]
    if not filled:
        return Sheet([], [])
    first = {at: lines[at].text for at in filled[:LINES_TO_JUDGE]}
    like = _usual_line(list(first.values()))
    if is_header:
        header = next((at for at, text in first.items() if _passes(is_header, text)), None)
        start = filled[0] if header is None else header + 1
        if header is not None:
            like = first[header]
    else:
        header, start = _start_of_numbers(first, like)
    headings = [] if header is None else cells_of(first[header])
    body = lines[start : filled[-1] + 1]
    rows = [(number, cells_of(text, like)) for number, text in body]
    while rows and not rows[0][1]:
        del rows[0]
    if headings and rows and all(len(cells) == len(headings) + 1 for _, cells in rows):
        headings.insert(0, "")  # R leaves its row names without a heading
    width = len(headings) or full_width(like.rstrip(), separator_of(like))
    for _, cells in rows:
        cells += [""] * (width - len(cells))
    return Sheet(headings, rows)


def _passes(is_header: Callable[[list[str]], object], line: str) -> bool:
    cells = cells_of(line)
    # Split at its spaces, a title such as "Subjects of each video" would name columns.
    is_prose = separator_of(line) is None and cells[1:] and not all(map(role_of, cells))
    return bool(is_header(cells)) and not (is_prose and sum(map(bool, map(role_of, cells))) < 3)


def _usual_line(lines: Sequence[str]) -> str:
    """Gives the last line that has the most common separator."""
    separators = list(map(separator_of, lines))[::-1]
    usual = Counter(separators).most_common(1)[0][0]
    return lines[-1 - separators.index(usual)]


def _start_of_numbers(lines: dict[int, str], like: str) -> tuple[int | None, int]:
    """Gives the places of any header and of the first row, in a table that holds numbers."""
    above: tuple[int, list[str]] | None = None
    for at, text in lines.items():
        cells = list(filter(None, cells_of(text, like)))
        numbers = list(filter(is_value, cells))
        if not numbers or (len(cells) < len(cells_of(like)) / 2 and len(numbers) < len(cells)):
            above = at, cells
            continue
        # A title has one cell, where a header has as many as the rows.
        if above and (len(above[1]) > 1 or len(cells) == 1):
            return above[0], above[0] + 1
        # pandas calls columns 0, 1, 2, perhaps after video and frame.
        counts_up = len(cells) > 1 and numbers == list(map(str, range(len(numbers))))
        names = [cell for cell in cells if cell not in numbers]
        is_header = all(map(role_of, names)) and (counts_up or bool(names))
        return (at, at + 1) if is_header else (None, at)
    return min(lines), min(lines) + 1


def _lines_of(source: Source, name: str, most: int, keep_empty: bool) -> list[Line]:
    # A row of features may have thousands of numbers.
    budget = Budget(replace(LABEL_LIMITS, line_bytes=4 * MIB), beside_media=True)
    with open_source(source, budget) as files:
        texts = [file for file in files if file.is_text]
        if len(files) == 1 and (kind := kind_by_ending(files[0].path)):
            raise unsupported(kind).refusal(quoted(files[0].path))
        named = [file for file in texts if name in words(file.path.rpartition("/")[2])] or texts
        if len(named) != 1:
            raise NO_SHEET.refusal(f"{counted(len(named), 'file')} could hold the {name}")
        try:
            lines = list(islice(content_lines(named[0], budget, keep_empty), most + 1))
        except Unreadable as error:
            raise error.fault.refusal(error.detail) from error
    if len(lines) > most:
        raise too_much(most, "rows")
    return lines
