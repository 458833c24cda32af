"""Checks that a table's frame numbers go up by one, and that its times never go back."""

import math
from collections.abc import Iterator, Mapping
from operator import sub

from scorer.layouts.fera.au_layout import Layout
from scorer.problems import Fault, quoted
from scorer.reading.text import PADDING
from scorer.reading.values import frame_number_in, number_in

OUT_OF_ORDER = Fault(
    "index_order",
    "The index column is out of order",
    "Sort the rows by frame, with none left out or repeated. If that column is not an index,"
    " remove it: the table has one column too many.",
)


class RowOrder:
    """Follows the counters and clocks of one file, from row to row and block to block."""

    def __init__(self, layout: Layout) -> None:
        self.positions = layout.counters + layout.clocks
        self.is_broken = False
        self._counters = layout.counters
        self._last: dict[int, float] = {}

    def advance(self, columns: Mapping[int, list[float]]) -> bool:
        """Takes many rows if they are all in order, and otherwise none."""
        for at, numbers in columns.items():
            run = [self._last[at], *numbers] if at in self._last else numbers
            if not math.isfinite(sum(run)) or not self._allows(at, set(map(sub, run[1:], run))):
                return False
        self._last.update({at: numbers[-1] for at, numbers in columns.items()})
        return True

    def faults_in(self, cells: list[str]) -> Iterator[str]:
        """Takes one row, and describes each of its cells that is out of order."""
        for at in self.positions:
            is_counter = at in self._counters
            now = frame_number_in(cells[at]) if is_counter else number_in(cells[at])
            before, self._last[at] = self._last.get(at, math.nan), now
            is_unnumbered = is_counter and math.isnan(now)
            if is_unnumbered or not (math.isnan(now - before) or self._allows(at, {now - before})):
                self.is_broken = True
                after = "" if math.isnan(before) else f" follows {before:.15g}"
                yield quoted(cells[at].strip(PADDING)) + after

    def skip_row(self) -> None:
        """After a row that cannot be read, the next may have any number."""
        self._last.clear()

    def _allows(self, at: int, steps: set[float]) -> bool:
        return steps <= {1} if at in self._counters else min(steps, default=0) >= 0
