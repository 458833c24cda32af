"""Reads one file as rows of values, each with its video and frame."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.cells import Cells, parsers_for, read_cells
from scorer.layouts.header import lacks_columns, wrong_columns
from scorer.layouts.job import Job, Part, Rows
from scorer.layouts.start import find_start
from scorer.layouts.video_names import UNKNOWN
from scorer.limits import MIB
from scorer.problems import MOST_FAULTS, Fault, Findings, Unreadable, counted, quoted
from scorer.reading.text import blocks, joined, pieces_of, rows_in

BLOCK_SIZE = 4 * MIB
SLOW_BLOCK_SIZE = MIB // 8  # line by line, text takes a hundred times its size in memory
# Below this, a call to Polars takes longer than reading line by line.
FAST_FROM_CHARACTERS = 1000
LAST_FRAME = 10**9
NO_VIDEO = Fault(
    "missing_columns",
    "Neither a file's name nor a column says which video its rows are of",
    "Add a column named video, or name the file after its video.",
)
BAD_FRAME = Fault(
    "bad_frame",
    "A row's frame cannot be told",
    "Give each row a whole frame number, in a column named frame or as in video45/00001.jpg.",
)
OUT_OF_ORDER = Fault(
    "index_order",
    "The row numbers or times are out of order",
    "Sort the rows, with none left out or repeated, or add a column named frame.",
)
ONLY_FRAMES = Fault(
    "empty_cell",
    "The first column looks like frame numbers, and the last column is empty",
    "Fill in the values. If the first column holds values, add a header that names it.",
)


class Table:
    """One file. Making it reads the header, and raises `Unreadable` if that cannot be used."""

    def __init__(self, part: Part, job: Job, findings: Findings) -> None:
        self.part, self.job, self.findings = part, job, findings
        self.start = find_start(blocks(part.file, job.budget), job.wanted, part.target)
        self.columns = columns = self.start.columns
        self.parsers = parsers_for(columns, job.wanted.rules)
        self.is_whole = True  # False once a row has been left out as faulty
        self.unknown_names: dict[str, None] = {}
        self._line, self._faults = self.start.line, 0
        self._last_in_order: dict[int, float] = {}

        rules = job.wanted.rules
        has_times = columns.time is not None and rules.frame_seconds is not None
        self._frames_at = columns.time if has_times else columns.frame
        if columns.is_key:
            self._frames_at = columns.video
        if columns.video is None and part.video is None:
            raise Unreadable(NO_VIDEO)
        if columns.video is not None and self._frames_at is None and rules.unit == "frame":
            raise Unreadable(lacks_columns(job.wanted), "frame", self.start.line)

    def rows(self) -> Iterator[Rows]:
        """Yields the rows block by block, and stops early in a file full of faults."""
        self.job.budget.spend_lines(self._line - 1)
        for cells in chain.from_iterable(map(self._cells, joined(self.start.blocks, BLOCK_SIZE))):
            for number, width in cells.misfits[:MOST_FAULTS]:
                detail = f"{counted(width, 'column')} instead of {self.columns.filled_width}"
                self._report(wrong_columns(self.job.wanted), detail, number)
            if len(cells.lines):
                yield self._rows(cells)
            if self._faults >= MOST_FAULTS:
                return

    def _cells(self, block: str) -> Iterator[Cells]:
        """Reads a block whole if it can, and otherwise in pieces, since most of them are sound."""
        if cells := self._fast_cells(block):
            self._count_lines(len(cells.lines))
            yield cells
            return
        for piece in pieces_of(block, SLOW_BLOCK_SIZE):
            first, count = self._line, piece.count("\n")
            self._count_lines(count)
            lines = rows_in(piece, first)
            if len(lines) < count:
                piece = "".join([f"{line.text}\n" for line in lines])
            if len(piece) < len(block) and (cells := self._fast_cells(piece)):
                yield cells._replace(lines=[line.number for line in lines])
            else:
                yield read_cells(lines, self.start.separator, self.columns, self.parsers)

    def _count_lines(self, count: int) -> None:
        self._line += count
        self.job.budget.spend_lines(count)

    def _fast_cells(self, block: str) -> Cells | None:
        if not self.job.is_large or len(block) < FAST_FROM_CHARACTERS:
            return None
        from scorer.layouts.fast_cells import read_cells_fast

        return read_cells_fast(block, self._line, self.start.separator, self.columns, self.parsers)

    def _rows(self, cells: Cells) -> Rows:
        if self.columns.may_be_frames and cells.lines[0] == self.start.line:
            self._refuse_frames_as_values(cells.numbers[0])
        videos = self._videos(cells)
        frames = None
        if self._frames_at is not None:
            frames, is_bad = self._frames(cells, self._frames_at)
            if is_bad is not None:
                videos = np.where(is_bad, UNKNOWN, videos)
        elif self.job.wanted.rules.unit == "video":
            frames = np.zeros(len(videos), np.int32)
        else:
            self._check_order(cells)
        if self.columns.probabilities:
            targets, (values, unread) = [0], self._likeliest(cells)
        else:
            target_at = {at: target for target, at in sorted(self.columns.values.items())}
            targets, values = list(target_at.values()), [cells.numbers[at] for at in target_at]
            unread = {
                (target_at[at], row): text
                for (at, row), text in cells.unread.items()
                if at in target_at
            }
        return Rows(self.part.file.path, cells.lines, videos, frames, targets, values, unread)

    def _refuse_frames_as_values(self, first: NDArray[Any]) -> None:
        frames = first / (self.job.wanted.rules.frame_seconds or 1)
        if len(frames) > 1 and np.allclose(frames, np.rint(frames)) and (np.diff(frames) > 0).all():
            raise Unreadable(ONLY_FRAMES, line=self.start.line)

    def _videos(self, cells: Cells) -> NDArray[np.int32]:
        if self.columns.video is None:
            return np.full(
                len(cells.lines), self.job.videos.number(self.part.video or ""), np.int32
            )
        numbers = list(map(self.job.videos.number, cells.names))
        self.unknown_names |= {
            name: None
            for name, number in zip(cells.names, numbers, strict=True)
            if number == UNKNOWN
        }
        return np.array(numbers, np.int32).take(cells.name_of_row)

    def _frames(self, cells: Cells, at: int) -> tuple[NDArray[np.int32], NDArray[np.bool_] | None]:
        """Returns the rows' frame numbers and, if any is faulty, which."""
        numbers = given = cells.numbers[at]
        is_whole = numbers.dtype.kind != "f" and at != self.columns.time
        if is_whole and numbers.min() >= 0 and numbers.max() <= LAST_FRAME:
            return numbers.astype(np.int32, copy=False), None
        fault, tolerance = BAD_FRAME, 0.0
        if at == self.columns.time and (step := self.job.wanted.rules.frame_seconds):
            remedy = f"Give each row a timestamp in seconds, as a multiple of {step}."
            fault, tolerance, numbers = BAD_FRAME._replace(remedy=remedy), 0.25, numbers / step
        whole = np.rint(np.clip(numbers, 0, LAST_FRAME))
        is_bad = ~(np.abs(numbers - whole) <= tolerance)
        for row in np.flatnonzero(is_bad)[:MOST_FAULTS].tolist():
            text = cells.unread.get((at, row), f"{given[row]:.15g}")
            self._report(fault, f"it is {quoted(text)}", cells.lines[row])
        return np.where(is_bad, 0, whole).astype(np.int32), is_bad if is_bad.any() else None

    def _check_order(self, cells: Cells) -> None:
        for at in self.columns.index, self.columns.time:
            if at is None:
                continue
            numbers = cells.numbers[at]
            steps = np.diff(numbers, prepend=self._last_in_order.get(at, numbers[0] - 1))
            self._last_in_order[at] = numbers[-1]
            in_order = steps == 1 if at == self.columns.index else steps >= 0
            if not in_order.all():
                row = int(in_order.argmin())
                self._report(OUT_OF_ORDER, f"it is {numbers[row]:.15g}", cells.lines[row])

    def _likeliest(self, cells: Cells) -> tuple[list[NDArray[Any]], dict[tuple[int, int], str]]:
        """Returns the class with the highest probability, or NaN and the reason for none."""
        chances = np.array([cells.numbers[at] for at in self.columns.probabilities], np.float64)
        classes = chances.argmax(axis=0).astype(np.float64)
        is_bad = ~np.isfinite(chances).all(axis=0)
        unread = {(0, row): "nan" for row in np.flatnonzero(is_bad).tolist()}
        if self.job.wanted.is_truth:
            is_tied = (chances == chances.max(axis=0)).sum(axis=0) > 1
            unread |= {
                (0, row): "several classes alike" for row in np.flatnonzero(is_tied).tolist()
            }
            is_bad |= is_tied
        classes[is_bad] = math.nan
        return [classes], unread

    def _report(self, fault: Fault, detail: str, line: int) -> None:
        self._faults += 1
        self.is_whole = False
        if self.columns.video is None:
            self.findings.add(fault, self.part.video, detail, line)
        else:
            self.findings.add(fault, None, f"{detail}, in {quoted(self.part.file.path)}", line)
