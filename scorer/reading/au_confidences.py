"""Reads one video's confidences into a float table of frames x scored AUs."""

import math
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from scorer.reading.au_tables import TableReader
from scorer.reading.text import COMMENT_MARKS, TRAILING
from scorer.reading.values import BAD_CONFIDENCE, number_in


@lru_cache(maxsize=16)
def _row_type(width: int, wanted: tuple[int, ...]) -> np.dtype[np.void]:
    """Makes loadtxt count every cell, which `usecols` would not, but convert only those wanted."""
    return np.dtype([(str(at), "f8" if at in wanted else "U1") for at in range(width)])


class ConfidenceReader(TableReader):
    """Columns that are not scored may hold anything, such as NaN."""

    cause_prefix = "In the confidences: "

    @cached_property
    def positions(self) -> list[int]:
        position_of = {au: at for at, au in self.layout.aus.items()}
        return [position_of[au] for au in self.protocol.aus]

    def at_once(self, block: str) -> NDArray[np.float64] | None:
        layout, scored = self.layout, len(self.positions)
        if layout.clocks or any(mark in block for mark in COMMENT_MARKS):
            return None
        lines = (block if layout.separator == "," else block.replace(",", ".")).splitlines()
        rows = list(filter(None, (line.rstrip(TRAILING) for line in lines)))
        if not rows:
            return None
        wanted = (*self.positions, *layout.counters)
        row_type = _row_type(layout.width, wanted)
        try:
            parsed = np.loadtxt(rows, row_type, None, layout.separator, quotechar='"', ndmin=1)
        except ValueError:
            return None
        table = np.array([parsed[str(at)] for at in wanted], np.float64).T
        if len(table) != len(rows) or not np.isfinite(table).all():
            return None
        counters = dict(zip(layout.counters, table.T[scored:], strict=True))
        for at, numbers in counters.items():
            if (np.diff(numbers, prepend=self.last_index.get(at, numbers[0] - 1)) != 1).any():
                return None
        self.last_index.update({at: float(numbers[-1]) for at, numbers in counters.items()})
        self.count_lines(len(lines))
        return table[:, :scored]

    def cell_by_cell(self, block: str) -> NDArray[np.float64]:
        rows, unread = [], [0.0] * len(self.positions)
        for number, cells in self.rows(block):
            row = [number_in(cells[at]) for at in self.positions] if cells else unread
            finite = list(map(math.isfinite, row))
            if cells and not all(finite):
                self.report_cell(BAD_CONFIDENCE, cells, self.positions[finite.index(False)], number)
            rows.append(row)
        return np.array(rows, np.float64).reshape(-1, len(self.positions))
