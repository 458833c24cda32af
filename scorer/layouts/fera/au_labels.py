"""Reads one video's labels into a bool table of frames x all columns."""

from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.fera.au_tables import TableReader
from scorer.layouts.fera.uniform import row_pattern, split_margin, uniform_rows, words_as_digits
from scorer.reading.text import Line
from scorer.reading.values import FAULT_BY_CODE, LabelCodes


class LabelReader(TableReader):
    def at_once(self, block: str) -> NDArray[np.bool_] | None:
        layout = self.layout
        if layout.margin is None:
            return None
        columns, labels = split_margin(block, layout.margin, layout.separator)
        labels = words_as_digits(labels)
        pattern = row_pattern(labels)
        if not pattern or (pattern.separator, pattern.width) != (layout.separator, len(layout.aus)):
            return None
        rows = uniform_rows(labels, pattern)
        if rows is None or (columns and not self._advance(columns, len(rows))):
            return None
        return self._in_place(rows)

    def _advance(self, columns: list[list[str]], rows: int) -> bool:
        """Whether the columns before the labels are whole, and any index among them in order."""
        if any(len(cells) != rows for cells in columns):
            return False
        try:
            indices = {at: _numbers(columns[at]) for at in self.order.positions}
        except ValueError:
            return False
        return self.order.advance(indices)

    def cell_by_cell(self, lines: list[Line]) -> NDArray[np.bool_]:
        positions = list(self.layout.aus)
        pick = itemgetter(*positions, positions[0])  # the spare one makes it always a tuple
        code_of, unread = LabelCodes().__getitem__, bytes(len(positions) + 1)
        rows = []
        for number, cells in self.rows(lines):
            row = bytes(map(code_of, pick(cells))) if cells else unread
            if cells and (codes := row.translate(None, b"\0\1")):
                for code in dict.fromkeys(codes):
                    self.report_cell(FAULT_BY_CODE[code], cells, positions[row.index(code)], number)
            rows.append(row)
        table = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, len(unread))
        return self._in_place(table[:, :-1] == 1)

    def _in_place(self, rows: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """From the file's order of AUs to column k for AU k."""
        if self.layout.counts_from_one and len(self.layout.aus) == self.rules.columns:
            return rows
        table = np.zeros((len(rows), self.rules.columns), np.bool_)
        table[:, np.subtract(list(self.layout.aus.values()), 1)] = rows
        return table


def _numbers(cells: list[str]) -> list[float]:
    if cells[0].startswith('"'):  # as R writes row names
        cells = [cell.strip('"') for cell in cells]
    return list(map(float, cells))
