"""Reads one video's labels into a bool table of frames x all columns."""

from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from scorer.reading.au_layout import plain_layout
from scorer.reading.au_tables import TableReader
from scorer.reading.uniform import row_pattern, uniform_rows, without_index
from scorer.reading.values import FAULT_BY_CODE, LabelCodes


class LabelReader(TableReader):
    def at_once(self, block: str) -> NDArray[np.bool_] | None:
        layout, indexed = self.layout, self.layout.counters == (0,) and not self.layout.clocks
        first = 0
        if indexed:
            first, block = without_index(block, layout.separator)
            if self.last_index.get(0, first - 1) != first - 1:
                return None
        elif layout.counters or layout.clocks:
            return None
        pattern = row_pattern(block)
        expected = layout.separator, layout.width - indexed
        fits = pattern and (pattern.separator, pattern.width) == expected
        rows = uniform_rows(block, pattern) if pattern and fits else None
        if rows is None:
            return None
        self.count_lines(len(rows))
        if indexed:
            self.last_index[0] = first + len(rows) - 1
        if layout is plain_layout(layout.separator, self.protocol.columns, self.protocol.columns):
            return rows
        return self._in_place(rows[:, [at - indexed for at in layout.aus]])

    def cell_by_cell(self, block: str) -> NDArray[np.bool_]:
        positions = list(self.layout.aus)
        pick = itemgetter(*positions, positions[0])  # the spare one makes it always a tuple
        code_of, unread = LabelCodes().__getitem__, bytes(len(positions) + 1)
        rows = []
        for number, cells in self.rows(block):
            row = bytes(map(code_of, pick(cells))) if cells else unread
            if cells and (codes := row.translate(None, b"\0\1")):
                for code in dict.fromkeys(codes):
                    self.report_cell(FAULT_BY_CODE[code], cells, positions[row.index(code)], number)
            rows.append(row)
        table = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, len(unread))
        return self._in_place(table[:, :-1] == 1)

    def _in_place(self, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
        table = np.zeros((len(rows), self.protocol.columns), np.bool_)
        table[:, [au - 1 for au in self.layout.aus.values()]] = rows
        return table
