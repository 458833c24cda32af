"""Reads one video's labels into a bool table of frames x all columns."""

from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from scorer.reading.au_tables import TableReader
from scorer.reading.text import Line
from scorer.reading.uniform import row_pattern, split_margin, uniform_rows, words_as_digits
from scorer.reading.values import FAULT_BY_CODE, LabelCodes


class LabelReader(TableReader):
    def at_once(self, block: str) -> NDArray[np.bool_] | None:
        layout = self.layout
        margin = layout.width - len(layout.aus)
        if min(layout.aus) != margin:  # other columns lie among or after the labels
            return None
        columns, labels = split_margin(block, margin, layout.separator)
        labels = words_as_digits(labels)
        pattern = row_pattern(labels)
        if not pattern or (pattern.separator, pattern.width) != (layout.separator, len(layout.aus)):
            return None
        rows = uniform_rows(labels, pattern)
        if rows is None or any(len(cells) != len(rows) for cells in columns):
            return None
        try:
            indices = {
                at: [float(cell.strip('"')) for cell in columns[at]] for at in self.order.positions
            }
        except ValueError:
            return None
        return self._in_place(rows) if self.order.advance(indices) else None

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
        aus = list(self.layout.aus.values())
        if aus == list(range(1, self.protocol.columns + 1)):
            return rows
        table = np.zeros((len(rows), self.protocol.columns), np.bool_)
        table[:, np.subtract(aus, 1)] = rows
        return table
