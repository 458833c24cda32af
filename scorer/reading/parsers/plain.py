"""Turns rows into columns in plain Python. It reads every form of table."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from scorer.reading.blocks import Cells, Column, Words, as_words
from scorer.reading.header.start import Layout
from scorer.reading.text import PADDING, full_width, raw_cells

_NOT_OF_A_NUMBER = re.compile(r"[^-+.0-9eE ]")


def split_row(line: str, layout: Layout) -> tuple[list[str], bool]:
    """Gives a line's cells, and whether there are as many as the table has columns."""
    cells, needed = raw_cells(line, layout.separator), len(layout.columns.names)
    if len(cells) < needed <= full_width(line, layout.separator):
        cells += [""] * (needed - len(cells))
    return cells, len(cells) == needed


def read_plain(rows: Sequence[Sequence[str]], layout: Layout) -> Cells:
    cells: Cells = {at: _words([row[at] for row in rows]) for at in layout.columns.texts}
    return cells | {at: _numbers([row[at] for row in rows]) for at in layout.columns.numbers}


def _words(texts: list[str]) -> Words:
    words, of_row = as_words(texts)
    return Words([word.strip(PADDING) for word in words], of_row)


def _numbers(texts: list[str]) -> Column:
    """Converts a column of ordinary numbers at once, and leaves any other as words."""
    if not _NOT_OF_A_NUMBER.search("".join(texts)):
        with suppress(ValueError):
            return np.array(texts, np.float64)
    return _words(texts)
