"""What reading a video's labels and reading its confidences have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.fera import au_layout
from scorer.layouts.fera.au_header import is_data
from scorer.layouts.fera.row_order import OUT_OF_ORDER, RowOrder
from scorer.layouts.fera.uniform import row_pattern
from scorer.problems import MOST_FAULTS, Fault, Findings, Unreadable, counted, quoted
from scorer.reading.files import Budget, InputFile
from scorer.reading.matching import wrong_track
from scorer.reading.text import (
    COMMENT_MARKS,
    PADDING,
    Line,
    blocks,
    full_width,
    is_blank,
    is_comment,
    raw_cells,
    rows_in,
)
from scorer.rules.rules import Rules
from scorer.rules.tracks import preset

MOST_LINES_ABOVE = 200
MOST_TEXT_ABOVE = 32 * 1024
NO_TABLE = Fault(
    "no_table", "A file holds no table of numbers", "Write one row of numbers for each frame."
)
WRONG_ROWS = Fault(
    "wrong_rows",
    "The number of rows differs from the number of frames",
    "Write exactly one row per frame, also where no face was found. The manifest has the counts.",
)


class TableReader(ABC):
    """Finds the layout, then takes the rows block by block. One instance reads one file."""

    layout: au_layout.Layout
    order: RowOrder
    cause_prefix = ""
    block_size = 32 * 1024  # how much text of several files is best parsed at once

    def __init__(
        self,
        video: str,
        frames: int | None,
        rules: Rules,
        budget: Budget,
        findings: Findings,
    ) -> None:
        self.video, self.frames, self.rules = video, frames, rules
        self.budget, self.findings = budget, findings
        self.lines_read = self.rows_examined = self.faults = 0

    @abstractmethod
    def at_once(self, block: str) -> NDArray[Any] | None:
        """The fast way, if every line is a faultless row. None leaves it to `cell_by_cell`."""

    @abstractmethod
    def cell_by_cell(self, lines: list[Line]) -> NDArray[Any]:
        """Reads every form, and reports every fault."""

    def read(self, file: InputFile) -> NDArray[Any] | None:
        """The table, or None when its shape is wrong. Every fault goes to the findings."""
        parts, rows = [], 0
        try:
            self.layout, text = self._find_start(blocks(file, self.budget))
            self.order = RowOrder(self.layout)
            for block in text:
                part = self._read_block(block)
                rows += len(part)
                if self.frames is None:
                    self.budget.spend_frames(len(part))
                if self.frames is None or rows <= self.frames:
                    parts.append(part)
        except Unreadable as error:
            self.report(error.fault, error.detail, error.line)
            return None
        if self.frames is not None and rows != self.frames:
            is_turned = (rows, self.layout.width) == (self.rules.columns, self.frames)
            fault = au_layout.transposed(self.rules) if is_turned else WRONG_ROWS
            self.report(fault, f"{counted(rows, 'row')} for {counted(self.frames, 'frame')}")
            return None
        if self.order.is_broken:  # its first column may be no index at all
            return None
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _find_start(self, text: Iterator[str]) -> tuple[au_layout.Layout, Iterator[str]]:
        """The layout, and the text from the first row of values on."""
        above: list[Line] = []
        room = MOST_TEXT_ABOVE
        for block in text:
            pattern = None if above else row_pattern(block)
            if pattern and (width := pattern.width) == self.rules.columns:
                return au_layout.plain_layout(pattern.separator, width, width), chain([block], text)
            start = 0
            while start < len(block):
                end = block.index("\n", start)
                line = Line(self.lines_read + 1, block[start:end])
                if not is_blank(line.text):
                    if is_data(line.text, self.rules):
                        rest = chain([block[start:]], text)
                        return self._layout_of(above, line, rest), rest
                    above.append(line)
                    room -= len(line.text)
                    if room < 0 or len(above) > MOST_LINES_ABOVE:
                        raise _no_table(above)
                self._count_lines(1)
                start = end + 1
        raise _no_table(above)

    def _layout_of(self, above: list[Line], first: Line, text: Iterator[str]) -> au_layout.Layout:
        layout = au_layout.find_layout(above, first, self.rules)
        if layout is None:
            rows = sum(len(self._content(block)) for block in text)
            raise au_layout.shape_fault(rows, first, self.frames, self.rules)
        return layout

    def _read_block(self, block: str) -> NDArray[Any]:
        may_have_comments = any(mark in block for mark in COMMENT_MARKS)
        if not may_have_comments and (table := self.at_once(block)) is not None:
            self._count_lines(len(table))
            return table
        lines = self._content(block)
        tidied = "".join([f"{line.text}\n" for line in lines])
        is_worth_a_try = lines and (may_have_comments or len(tidied) < len(block))
        table = self.at_once(tidied) if is_worth_a_try else None
        return self.cell_by_cell(lines) if table is None else table

    def _count_lines(self, count: int) -> None:
        self.lines_read += count
        self.budget.spend_lines(count)

    def _content(self, block: str) -> list[Line]:
        first = self.lines_read + 1
        self._count_lines(block.count("\n"))
        return rows_in(block, first)

    def rows(self, lines: list[Line]) -> Iterator[tuple[int, list[str] | None]]:
        """Each row's line number and cells. No cells means that the file is refused anyway."""
        separator, width = self.layout.separator, self.layout.width
        for number, line in lines:
            self.rows_examined += 1
            if self.faults >= MOST_FAULTS or self.rows_examined > (self.frames or math.inf):
                yield number, None
                continue
            cells = raw_cells(line, separator)
            if len(cells) < width <= full_width(line, separator):
                cells += [""] * (width - len(cells))
            if len(cells) == width:
                for detail in self.order.faults_in(cells):
                    self.report(OUT_OF_ORDER, detail, number)
                yield number, cells
            else:
                detail = f"{counted(len(cells), 'column')} instead of {width}"
                self.report(au_layout.wrong_columns(self.rules), detail, number)
                self.order.skip_row()
                yield number, None

    def report(self, fault: Fault, detail: str, line: int | None = None) -> None:
        self.faults += 1
        fault = Fault(fault.code, self.cause_prefix + fault.cause, fault.remedy)
        self.findings.add(fault, self.video, detail, line)

    def report_cell(self, fault: Fault, cells: list[str], at: int, line: int) -> None:
        value = cells[at].strip(PADDING)
        self.report(
            fault, f"AU{self.layout.aus[at]} is {quoted(value) if value else 'empty'}", line
        )


def _no_table(lines: list[Line]) -> Unreadable:
    first = next((line for line in lines if not is_comment(line.text)), None)
    if first is None:
        return Unreadable(NO_TABLE, "it is empty")
    is_emotion = preset("emotion").index_of(first.text.strip(PADDING)) is not None
    fault = wrong_track("au") if is_emotion else NO_TABLE
    return Unreadable(fault, f"it reads {quoted(first.text)}", first.number)
