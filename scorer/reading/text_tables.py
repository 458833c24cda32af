"""Reads text files as blocks of columns.

Most files are so short that starting a parser takes longer than their rows do. So the rows of files
with the same layout are parsed together.
"""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, groupby

import numpy as np

from scorer.polars_use import uses_polars
from scorer.problems import MOST_FAULTS, Fault, Unreadable, counted, quoted
from scorer.reading import faults, fera
from scorer.reading.blocks import Block, Cells, count_from, length_of
from scorer.reading.files import Budget, InputFile
from scorer.reading.header.columns import Known
from scorer.reading.header.start import MOST_LINES_ABOVE, Layout, Start, Starts
from scorer.reading.ids import VideoIds
from scorer.reading.origins import Origin
from scorer.reading.parsers.byte_grid import read_byte_grid
from scorer.reading.parsers.plain import read_plain, split_row
from scorer.reading.text import blocks, cells_of, count_of, is_blank, is_comment, pieces_of
from scorer.reading.values import is_value

BATCH_BYTES = 6 * 1024 * 1024
LONG_TEXT = 512 * 1024
PLAIN_BATCH_BYTES = 128 * 1024  # line by line, text takes a hundred times its size in memory
POLARS_FROM_BYTES = 4000  # below this, one call takes longer than plain Python does
MARKED_ROW = Fault(
    "ambiguous_table",
    "A line starts with # or %, and may be a comment or a video's row",
    "Put a space after the mark of a comment, and put an id that starts with one in quotes.",
)
_MARKED_ID = re.compile(r'"([#%][^\s"][^"]*)"[,;|\t ]+[^,;|\t ]|([#%][^,;|\t]*)')

Piece = tuple[Origin, bytes]
Row = tuple[Origin, int, str]  # with its line's number and text


class TextTables:
    """Takes one file after another. `size` is that of all of them."""

    def __init__(self, ids: VideoIds, frames: Mapping[str, int], budget: Budget, size: int) -> None:
        self._ids, self._frames, self._budget, self._size = ids, frames, budget, size
        self._starts = Starts(self._is_comment)
        self._waiting: dict[Layout, list[Piece]] = {}
        self._waiting_bytes = 0
        self._needed_polars = False
        self._next_line: dict[Origin, int] = {}

    def add(self, origin: Origin, file: InputFile) -> Iterator[Block]:
        """Yields the blocks that fill up meanwhile. `flush` yields the rest."""
        texts = blocks(file, self._budget)
        try:
            top = next(texts, "")
            start = self._start_of(top, origin)
            self._budget.spend_lines(start.line - 1)
            self._next_line[origin] = start.line
            for text in chain([top[start.offset :]], texts):
                self._waiting.setdefault(start.layout, []).append((origin, text.encode()))
                self._waiting_bytes += len(text)
                # The byte grid is fastest on a text that fits the processor's cache, and Polars on
                # large texts.
                is_enough = len(text) > LONG_TEXT and not self._needed_polars
                if is_enough or self._waiting_bytes > BATCH_BYTES:
                    yield from self.flush()
                if len(origin.faults) == MOST_FAULTS:
                    return
        except Unreadable as error:
            origin.report_unreadable(error)

    def flush(self) -> Iterator[Block]:
        waiting, self._waiting, self._waiting_bytes = self._waiting, {}, 0
        for layout, pieces in waiting.items():
            data = b"".join([data for _, data in pieces])
            if cells := self._fast_cells(data, layout):
                yield self._whole_block(cells, layout, pieces)
            else:
                for rows in self._rows_in(pieces, layout):
                    yield from self._tidied_block(rows, layout)

    def _start_of(self, top: str, origin: Origin) -> Start:
        schema = origin.schema
        known = Known(schema, origin.target, origin.video is not None, origin.is_video_certain)
        try:
            return self._starts.find(top, known)
        except Unreadable:
            lines = top.split("\n", MOST_LINES_ABOVE)[:-1]
            rows = [line for line in lines if not (is_blank(line) or is_comment(line))]
            if suffix := schema.rules.file_suffix:
                fera.check_track(rows[:3], suffix)
            width, frames = len(cells_of("".join(rows[-1:]))), self._frames.get(origin.video or "")
            if origin.video and faults.is_transposed(schema, len(rows), width, frames):
                shape = f"{counted(len(rows), 'row')} of {counted(width, 'column')}"
                raise Unreadable(faults.transposed(schema), shape) from None
            raise

    def _is_comment(self, line: str) -> bool:
        """Tells a comment from a row whose id starts with a comment's mark."""
        if not is_comment(line):
            return False
        found = _MARKED_ID.match(line)
        if not found:
            return True
        quoted_id, cell = found.groups()
        names = [cell, cell.split(" ")[0], cell.rpartition("/")[0]] if cell else []
        return not (quoted_id or any(map(self._ids.is_written_so, names)))

    @cached_property
    def _uses_polars(self) -> bool:
        return uses_polars(self._size)

    def _fast_cells(self, data: bytes, layout: Layout) -> Cells | None:
        cells = read_byte_grid(data, layout)
        if cells is None and len(data) >= POLARS_FROM_BYTES and self._uses_polars:
            from scorer.reading.parsers.with_polars import read_with_polars

            self._needed_polars = True
            return read_with_polars(data, layout)
        return cells

    def _whole_block(self, cells: Cells, layout: Layout, pieces: list[Piece]) -> Block:
        """Makes the block of a text in which every line was a row."""
        origins, counts = [pieces[0][0]], [length_of(next(iter(cells.values())))]
        self._budget.spend_lines(counts[0])
        if pieces[-1][0] is not origins[0]:
            origins = [origin for origin, _ in pieces]
            counts = [count_of(data, "\n") for _, data in pieces]
        firsts = []
        for origin, count in zip(origins, counts, strict=True):
            firsts.append(self._next_line[origin])
            self._next_line[origin] += count
        return Block(layout.columns, cells, origins, counts, count_from(firsts, counts))

    def _rows_in(self, pieces: list[Piece], layout: Layout) -> Iterator[list[Row]]:
        """Yields the lines that are neither blank nor comments, in lists of a bounded size."""
        rows: list[Row] = []
        size = 0
        for origin, data in pieces:
            for text in pieces_of(data.decode(), PLAIN_BATCH_BYTES):
                self._budget.spend_lines(count := text.count("\n"))
                first, self._next_line[origin] = (
                    self._next_line[origin],
                    self._next_line[origin] + count,
                )
                for number, line in enumerate(text.split("\n")[:-1], first):
                    if line[:1].isalnum() or self._is_row(origin, number, line, layout):
                        rows.append((origin, number, line))
                size += len(text)
                if size >= PLAIN_BATCH_BYTES:
                    yield rows
                    rows, size = [], 0
        yield rows

    def _is_row(self, origin: Origin, number: int, line: str, layout: Layout) -> bool:
        if not self._is_comment(line):
            return not is_blank(line)
        if self._ids.is_open and layout.columns.ids[:1] == [0] and not line[1:2].isspace():
            cells, fits = split_row(line, layout)
            rules, value = origin.schema.rules, cells[-1].strip(' "') if cells else ""
            if fits and (is_value(value) or rules.index_of(value) is not None):
                origin.report(MARKED_ROW, quoted(line), number)
        return False

    def _tidied_block(self, rows: list[Row], layout: Layout) -> Iterator[Block]:
        """Parses rows of which some may be faulty. Most lists of them are sound."""
        if not rows:
            return
        cells = self._fast_cells("".join([f"{line}\n" for _, _, line in rows]).encode(), layout)
        if cells is None:
            whole_rows, texts = [], []
            for row in rows:
                own, fits = split_row(row[2], layout)
                if fits:
                    whole_rows.append(row)
                    texts.append(own)
                else:
                    detail = f"{counted(len(own), 'column')} instead of {len(layout.columns.names)}"
                    if row[2].count('"') % 2:
                        detail += "; a quote is not closed on this line"
                    row[0].report(faults.wrong_columns(row[0].schema), detail, row[1])
            if not (rows := whole_rows):
                return
            cells = read_plain(texts, layout)
        groups = [(origin, len(list(own))) for origin, own in groupby(row[0] for row in rows)]
        lines = np.array([number for _, number, _ in rows], np.int32)
        origins, counts = zip(*groups, strict=True)
        yield Block(layout.columns, cells, origins, counts, lines)
