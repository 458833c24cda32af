"""Reads one video's confidences into a float table of frames x scored AUs."""

import math
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.fera.au_tables import TableReader
from scorer.layouts.fera.float_columns import float_columns
from scorer.limits import MIB
from scorer.reading.text import TRAILING, Line, full_width, lines_of
from scorer.reading.values import BAD_CONFIDENCE, number_in


@lru_cache(maxsize=16)
def _row_type(width: int, wanted: tuple[int, ...]) -> np.dtype[np.void]:
    """Makes loadtxt count every cell, which `usecols` would not, but convert only those wanted."""
    return np.dtype([(str(at), "f8" if at in wanted else "U1") for at in range(width)])


def _loaded_columns(
    block: str, separator: str | None, width: int, wanted: tuple[int, ...]
) -> NDArray[np.float64] | None:
    """Does what `float_columns` does, also with quotes, padding and numbers such as .5 or +1."""
    lines = lines_of(block if separator == "," else block.replace(",", "."))
    if full_width(lines[0], separator) != width:
        lines = [line.rstrip(TRAILING) for line in lines]
    if not all(lines):
        return None
    try:
        rows = np.loadtxt(lines, _row_type(width, wanted), None, separator, quotechar='"', ndmin=1)
    except ValueError:
        return None
    return np.array([rows[str(at)] for at in wanted]).T if len(rows) == len(lines) else None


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
        wanted, scored = (*self.positions, *self.order.positions), len(self.positions)
        table = float_columns(block, separator, width, wanted)
        if table is None:
            table = _loaded_columns(block, separator, width, wanted)
        if table is None or not np.isfinite(table[:, :scored]).all():
            return None
        indices = dict(zip(self.order.positions, table[:, scored:].T.tolist(), strict=True))
        return table[:, :scored] if self.order.advance(indices) else None

    def cell_by_cell(self, lines: list[Line]) -> NDArray[np.float64]:
        rows, unread = [], [0.0] * len(self.positions)
        for number, cells in self.rows(lines):
            row = [number_in(cells[at]) for at in self.positions] if cells else unread
            finite = list(map(math.isfinite, row))
            if cells and not all(finite):
                self.report_cell(BAD_CONFIDENCE, cells, self.positions[finite.index(False)], number)
            rows.append(row)
        return np.array(rows, np.float64).reshape(-1, len(self.positions))
