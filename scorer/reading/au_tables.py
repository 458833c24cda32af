"""What reading a video's labels and reading its confidences have in common."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.problems import Fault, Findings, Unreadable, counted, quoted
from scorer.protocol import FERA_EMOTION, AuProtocol
from scorer.reading import au_layout
from scorer.reading.au_header import is_data
from scorer.reading.entries import Allowance, Entry
from scorer.reading.matching import wrong_track
from scorer.reading.text import PADDING, Line, blocks, is_blank, is_comment, raw_cells
from scorer.reading.uniform import row_pattern
from scorer.reading.values import frame_number_in, number_in

MOST_LINES_ABOVE = 200
MOST_TEXT_ABOVE = 32 * 1024
# After this many faults a file's rows are only counted, so that refusing it stays quick.
MOST_FAULTS = 40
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

    layout: au_layout.Layout
    cause_prefix = ""

    def __init__(
        self,
        video: str,
        frames: int | None,
        protocol: AuProtocol,
        allowance: Allowance,
        findings: Findings,
    ) -> None:
        self.video, self.frames, self.protocol = video, frames, protocol
        self.allowance, self.findings = allowance, findings
        self.lines_read = self.rows_examined = self.faults = 0
        self.last_index: dict[int, float] = {}
        self.is_in_order = True

    @abstractmethod
    def at_once(self, block: str) -> NDArray[Any] | None:
        """The fast way, for faultless text. None hands the block to `cell_by_cell`."""

    @abstractmethod
    def cell_by_cell(self, block: str) -> NDArray[Any]:
        """Reads every form, and reports every fault."""

    def read(self, entry: Entry) -> NDArray[Any] | None:
        """The table, or None when its shape is wrong. Every fault goes to the findings."""
        parts, rows = [], 0
        try:
            for block in self.find_start(blocks(entry, self.allowance)):
                part = self.at_once(block)
                part = self.cell_by_cell(block) if part is None else part
                rows += len(part)
                if self.frames is None or rows <= self.frames:
                    parts.append(part)
        except Unreadable as error:
            self.report(error.fault, error.detail, error.line)
            return None
        if self.frames is not None and rows != self.frames:
            is_turned = (rows, self.layout.width) == (self.protocol.columns, self.frames)
            fault = au_layout.transposed(self.protocol) if is_turned else WRONG_ROWS
            self.report(fault, f"{counted(rows, 'row')} for {counted(self.frames, 'frame')}")
            return None
        if not self.is_in_order:  # its first column may be no index at all
            return None
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def find_start(self, text: Iterator[str]) -> Iterator[str]:
        """Sets the layout, and returns the text from the first row of values on."""
        above: list[Line] = []
        room = MOST_TEXT_ABOVE
        for block in text:
            pattern = None if above else row_pattern(block)
            if pattern and (width := pattern.width) == self.protocol.columns:
                self.layout = au_layout.plain_layout(pattern.separator, width, width)
                return chain([block], text)
            offset = 0
            for ended in block.splitlines(keepends=True):
                line = Line(self.lines_read + 1, ended.splitlines()[0])
                if not is_blank(line.text):
                    if is_data(line.text, self.protocol):
                        return self._start_at(line, above, chain([block[offset:]], text))
                    above.append(line)
                    room -= len(ended)
                    if room < 0 or len(above) > MOST_LINES_ABOVE:
                        raise _no_table(above)
                self.count_lines(1)
                offset += len(ended)
        raise _no_table(above)

    def _start_at(self, first: Line, above: list[Line], text: Iterator[str]) -> Iterator[str]:
        layout = au_layout.find_layout(above, first, self.protocol)
        if layout is None:
            rows = sum(1 for block in text for _ in self._content(block))
            raise au_layout.shape_fault(rows, first, self.frames, self.protocol)
        self.layout = layout
        return text

    def count_lines(self, count: int) -> None:
        self.lines_read += count
        self.allowance.spend_lines(count)

    def _content(self, block: str) -> Iterator[tuple[int, str]]:
        lines, start = block.splitlines(), self.lines_read + 1
        self.count_lines(len(lines))
        for number, line in enumerate(lines, start):
            if line[:1].isdigit() or not (is_blank(line) or is_comment(line)):
                yield number, line

    def rows(self, block: str) -> Iterator[tuple[int, list[str] | None]]:
        """Each row's line number and cells. No cells means that the file is refused anyway."""
        separator, width = self.layout.separator, self.layout.width
        for number, line in self._content(block):
            self.rows_examined += 1
            if self.faults >= MOST_FAULTS or self.rows_examined > (self.frames or math.inf):
                yield number, None
                continue
            cells = raw_cells(line, separator)
            if len(cells) < width <= line.count(separator or "\n") + 1:
                cells += [""] * (width - len(cells))
            if len(cells) == width:
                self._check_order(cells, number)
                yield number, cells
            else:
                detail = f"{counted(len(cells), 'column')} instead of {width}"
                self.report(au_layout.wrong_columns(self.protocol), detail, number)
                self.last_index.clear()
                yield number, None

    def _check_order(self, cells: list[str], number: int) -> None:
        for at in self.layout.counters + self.layout.clocks:
            now, before = frame_number_in(cells[at]), self.last_index.get(at, math.nan)
            if at in self.layout.counters:
                is_wrong = math.isnan(now) or (not math.isnan(before) and now != before + 1)
            else:
                now = number_in(cells[at])
                is_wrong = now < before
            if is_wrong:
                after = "" if math.isnan(before) else f" follows {before:.15g}"
                self.report(OUT_OF_ORDER, quoted(cells[at].strip(PADDING)) + after, number)
            self.last_index[at] = now

    def report(self, fault: Fault, detail: str, line: int | None = None) -> None:
        self.faults += 1
        self.is_in_order &= fault is not OUT_OF_ORDER
        fault = fault._replace(cause=self.cause_prefix + fault.cause)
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
    is_emotion = FERA_EMOTION.index_of(first.text.strip(PADDING)) is not None
    fault = wrong_track("au") if is_emotion else NO_TABLE
    return Unreadable(fault, f"it reads {quoted(first.text)}", first.number)
