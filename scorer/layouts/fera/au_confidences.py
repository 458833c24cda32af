"""Reads one video's confidences into a float table of frames x scored AUs."""

import math
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.fera.au_tables import TableReader
from scorer.limits import MIB
from scorer.reading.text import TRAILING, Line, full_width, lines_of
from scorer.reading.values import BAD_CONFIDENCE, number_in

# From this much text on, Polars saves about the time that importing it takes.
POLARS_FROM_BYTES = 16 * MIB


@lru_cache(maxsize=16)
def _row_type(width: int, wanted: tuple[int, ...]) -> np.dtype[np.void]:
    """Makes loadtxt count every cell, which `usecols` would not, but convert only those wanted."""
    return np.dtype([(str(at), "f8" if at in wanted else "U1") for at in range(width)])


class ConfidenceReader(TableReader):
    """Columns that are not scored may hold anything, such as NaN."""

    cause_prefix = "In the confidences: "
    block_size = MIB // 4

    @cached_property
    def positions(self) -> list[int]:
        position_of = {au: at for at, au in self.layout.aus.items()}
        return [position_of[au] for au in self.rules.aus]

    def at_once(self, block: str) -> NDArray[np.float64] | None:
        separator, width = self.layout.separator, self.layout.width
        lines = lines_of(block if separator == "," else block.replace(",", "."))
        if full_width(lines[0], separator) != width:
            lines = [line.rstrip(TRAILING) for line in lines]
        if not all(lines):
            return None
        row_type = _row_type(width, (*self.positions, *self.order.positions))
        try:
            rows = np.loadtxt(lines, row_type, None, separator, quotechar='"', ndmin=1)
        except ValueError:
            return None
        table = np.array([rows[str(at)] for at in self.positions]).T
        if len(table) != len(lines) or not np.isfinite(table).all():
            return None
        indices = {at: rows[str(at)].tolist() for at in self.order.positions}
        return table if self.order.advance(indices) else None

    def cell_by_cell(self, lines: list[Line]) -> NDArray[np.float64]:
        rows, unread = [], [0.0] * len(self.positions)
        for number, cells in self.rows(lines):
            row = [number_in(cells[at]) for at in self.positions] if cells else unread
            finite = list(map(math.isfinite, row))
            if cells and not all(finite):
                self.report_cell(BAD_CONFIDENCE, cells, self.positions[finite.index(False)], number)
            rows.append(row)
        return np.array(rows, np.float64).reshape(-1, len(self.positions))


class LargeConfidenceReader(ConfidenceReader):
    block_size = 4 * MIB

    def at_once(self, block: str) -> NDArray[np.float64] | None:
        from scorer.layouts.fast_cells import read_floats_fast

        separator, width = self.layout.separator, self.layout.width
        if separator and not self.order.positions:
            table = read_floats_fast(block, separator, width, self.positions)
            if table is not None:
                return table
        return super().at_once(block)
