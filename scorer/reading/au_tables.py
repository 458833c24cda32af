"""Reads one video's AU table: labels, or confidences of the same shape."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.problems import Fault, Findings, Unreadable, counted, quoted
from scorer.protocol import FERA_EMOTION, AuProtocol
from scorer.reading import au_cells
from scorer.reading.au_layout import (
    Layout,
    column_fault,
    find_layout,
    is_data,
    plain_layout,
    shape_fault,
    transposed,
)
from scorer.reading.entries import Allowance, Entry
from scorer.reading.matching import wrong_track
from scorer.reading.text import PADDING, Line, blocks, is_blank, is_comment, raw_cells
from scorer.reading.uniform import row_pattern, uniform_rows

MOST_LINES_ABOVE = 200
NO_TABLE = Fault(
    "no_table", "A file holds no table of numbers", "Write one row of numbers for each frame."
)
WRONG_ROWS = Fault(
    "wrong_rows",
    "The number of rows differs from the number of frames",
    "Write exactly one row per frame, also where no face was found. The manifest has the counts.",
)
OUT_OF_ORDER = Fault(
    "index_order",
    "The index column is out of order",
    "Sort the rows by frame, with none left out or repeated. If that column is not an index,"
    " remove it: the table has one column too many.",
)


class TableReader(ABC):
    """Finds the layout, then takes the rows block by block. One instance reads one file."""

    layout: Layout
    subject = ""

    def __init__(
        self, video: str, protocol: AuProtocol, allowance: Allowance, findings: Findings
    ) -> None:
        self.video, self.protocol = video, protocol
        self.allowance, self.findings = allowance, findings
        self.lines_read = 0
        self.previous: dict[int, float] = {}

    def read(self, entry: Entry, frames: int | None) -> NDArray[Any] | None:
        """The table, or None when its shape is wrong. Every fault goes to the findings."""
        try:
            text = self.find_start(blocks(entry, self.allowance), frames)
            parts = [self.read_block(block) for block in text]
        except Unreadable as error:
            self.report(error.fault, error.detail, error.line)
            return None
        table = parts[0] if len(parts) == 1 else np.concatenate(parts)
        if frames is None or len(table) == frames:
            return table
        detail = f"{counted(len(table), 'row')} for {counted(frames, 'frame')}"
        is_turned = (len(table), self.layout.width) == (self.protocol.columns, frames)
        self.report(transposed(self.protocol) if is_turned else WRONG_ROWS, detail)
        return None

    def report(self, fault: Fault, detail: str, line: int | None = None) -> None:
        if self.subject:
            fault = fault._replace(cause=f"{fault.cause} {self.subject}")
        self.findings.add(fault, self.video, detail, line)

    def find_start(self, text: Iterator[str], frames: int | None) -> Iterator[str]:
        """Sets the layout, and returns the text from the first row of values on."""
        above: list[Line] = []
        for block in text:
            pattern = None if above else row_pattern(block)
            if pattern and pattern.width == self.protocol.columns:
                self.layout = plain_layout(pattern.separator, pattern.width, pattern.width)
                return chain([block], text)
            offset = 0
            for ended in block.splitlines(keepends=True):
                line = Line(self.lines_read + 1, ended.splitlines()[0])
                if not is_blank(line.text):
                    if is_data(line.text, self.protocol):
                        text = chain([block[offset:]], text)
                        self.layout = self.layout_or_fault(above, line, text, frames)
                        return text
                    above.append(line)
                    if len(above) > MOST_LINES_ABOVE:
                        raise _no_table(above)
                self.count_lines(1)
                offset += len(ended)
        raise _no_table(above)

    def layout_or_fault(
        self, above: list[Line], first: Line, text: Iterator[str], frames: int | None
    ) -> Layout:
        if layout := find_layout(above, first, self.protocol):
            return layout
        rows = sum(1 for block in text for _ in self.content(block))
        raise shape_fault(rows, first, frames, self.protocol)

    def count_lines(self, count: int) -> None:
        self.lines_read += count
        self.allowance.spend_lines(count)

    def content(self, block: str) -> Iterator[tuple[int, str]]:
        lines, start = block.splitlines(), self.lines_read + 1
        self.count_lines(len(lines))
        for number, line in enumerate(lines, start):
            if line[:1].isdigit() or not (is_blank(line) or is_comment(line)):
                yield number, line

    def cells(self, number: int, line: str) -> list[str] | None:
        """A row's cells once its width and its place in the order are checked."""
        layout = self.layout
        cells = raw_cells(line, layout.separator)
        if len(cells) < layout.width <= line.count(layout.separator or "\n") + 1:
            cells += [""] * (layout.width - len(cells))
        if len(cells) != layout.width:
            detail = f"{counted(len(cells), 'column')} instead of {layout.width}"
            self.report(column_fault(self.protocol), detail, number)
            self.previous.clear()
            return None
        for at in layout.counters + layout.clocks:
            now, before = au_cells.frame_number_in(cells[at]), self.previous.get(at)
            if before is None:
                in_order = not math.isnan(now)
            else:
                in_order = now == before + 1 if at in layout.counters else now > before
            if not in_order and (at in layout.counters or not math.isnan(now + (before or 0))):
                after = "" if before is None else f" follows {before:.15g}"
                self.report(OUT_OF_ORDER, quoted(cells[at].strip(PADDING)) + after, number)
            self.previous[at] = now
        return cells

    def report_cell(self, fault: Fault, at: int, cell: str, number: int) -> None:
        value = quoted(cell.strip(PADDING)) if cell.strip(PADDING) else "empty"
        self.report(fault, f"AU{self.layout.aus[at]} is {value}", number)

    @abstractmethod
    def read_block(self, block: str) -> NDArray[Any]: ...


def _no_table(lines: list[Line]) -> Unreadable:
    first = next((line for line in lines if not is_comment(line.text)), None)
    if first is None:
        return Unreadable(NO_TABLE, "it is empty")
    is_emotion = FERA_EMOTION.index_of(first.text.strip(PADDING)) is not None
    fault = wrong_track("au") if is_emotion else NO_TABLE
    return Unreadable(fault, f"it reads {quoted(first.text)}", first.number)


class LabelReader(TableReader):
    """Gives a bool table of frames x all columns."""

    def read_block(self, block: str) -> NDArray[np.bool_]:
        layout, columns = self.layout, self.protocol.columns
        pattern = row_pattern(block)
        fits = pattern and (pattern.separator, pattern.width) == (layout.separator, layout.width)
        needs_order = layout.counters or layout.clocks
        rows = uniform_rows(block, pattern) if pattern and fits and not needs_order else None
        if rows is not None:
            self.count_lines(len(rows))
            if layout is plain_layout(layout.separator, columns, columns):
                return rows
            rows = rows[:, list(layout.aus)]
        else:
            rows = self.cell_by_cell(block)
        table = np.zeros((len(rows), columns), np.bool_)
        table[:, [au - 1 for au in layout.aus.values()]] = rows
        return table

    def cell_by_cell(self, block: str) -> NDArray[np.bool_]:
        positions = list(self.layout.aus)
        pick = itemgetter(*positions, positions[0])  # the spare one makes it always a tuple
        code_of = au_cells.LabelCodes().__getitem__
        rows = []
        for number, line in self.content(block):
            cells = self.cells(number, line)
            row = bytes(map(code_of, pick(cells))) if cells else bytes(len(positions) + 1)
            if cells and (bad := row.find(au_cells.NOT_A_LABEL)) >= 0:
                for at in {positions[bad], positions[row.rfind(au_cells.NOT_A_LABEL, 0, -1)]}:
                    self.report_cell(au_cells.label_fault(cells[at]), at, cells[at], number)
            rows.append(row)
        codes = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, len(positions) + 1)
        labels: NDArray[np.bool_] = codes[:, :-1] == 1
        return labels


class ConfidenceReader(TableReader):
    """Gives a float table of frames x scored AUs. Other columns may hold anything."""

    subject = "in the confidences"

    def read_block(self, block: str) -> NDArray[np.float64]:
        position_of = {au: at for at, au in self.layout.aus.items()}
        positions = [position_of[au] for au in self.protocol.aus]
        rows = []
        for number, line in self.content(block):
            cells = self.cells(number, line) or ["0"] * self.layout.width
            row = [au_cells.number_in(cells[at]) for at in positions]
            for at, value in zip(positions, row, strict=True):
                if not math.isfinite(value):
                    self.report_cell(au_cells.BAD_CONFIDENCE, at, cells[at], number)
                    break
            rows.append(row)
        return np.array(rows, np.float64).reshape(-1, len(positions))
