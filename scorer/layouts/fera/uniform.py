"""The fast way through label rows that differ only in their 0s and 1s.

Programs write every row alike, whatever the number format, so a block of text can be checked
and read as a grid of bytes. Anything else is left to the reader that goes cell by cell.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.reading.text import cells_of, separator_of

_ROW_OF_ZEROS = re.compile(
    r' *(?P<cell>(?P<quote>"?)0(?:[.,]0*)??(?:[eE][-+]?0+)?(?P=quote))(?P<gap>[,;|\t] *| +)'
    r"(?:(?P=cell)(?P=gap))*(?P=cell)(?P<end>[,;|\t ]*)\n"
)
_LONGEST_ROW = 4096


class RowPattern(NamedTuple):
    separator: str | None
    width: int
    zeros: NDArray[np.uint8]  # the row with every label 0
    fixed_bits: NDArray[np.uint8]  # all but the bit that turns a label's "0" into "1"
    digits: slice


def row_pattern(block: str) -> RowPattern | None:
    """The pattern of a block's first line, if that is a row of evenly spaced labels."""
    line = block[: block.find("\n", 0, _LONGEST_ROW) + 1]
    return _pattern_of_zeros(line.replace("1", "0"))


@lru_cache(maxsize=64)
def _pattern_of_zeros(line: str) -> RowPattern | None:
    found = _ROW_OF_ZEROS.fullmatch(line)
    if not found:
        return None
    step = len(found["cell"]) + len(found["gap"])
    digits = slice(line.index("0"), found.start("end"), step)
    separator, cells = separator_of(line), cells_of(line)
    if len(cells) != len(line[digits]):  # a comma is not both decimal mark and separator
        return None
    zeros = np.frombuffer(line.encode(), np.uint8)
    fixed_bits = np.full(len(line), 0xFF, np.uint8)
    fixed_bits[digits] = 0xFE
    return RowPattern(separator, len(cells), zeros, fixed_bits, digits)


def uniform_rows(block: str, pattern: RowPattern) -> NDArray[np.bool_] | None:
    """The labels as frames x cells, or None if any byte departs from the pattern."""
    if len(block) % len(pattern.zeros) or not block.isascii():
        return None
    grid = np.frombuffer(block.encode(), np.uint8).reshape(-1, len(pattern.zeros))
    if (grid & pattern.fixed_bits).tobytes() != pattern.zeros.tobytes() * len(grid):
        return None
    labels: NDArray[np.bool_] = grid[:, pattern.digits] == ord("1")
    return labels


def split_margin(block: str, width: int, separator: str | None) -> tuple[list[list[str]], str]:
    """The first `width` columns, such as an index, and the text that is left without them.

    A line with fewer cells stays whole, and is missing from the columns.

    >>> split_margin('7;0;1\\n8;1;1\\n', 1, ";")
    ([['7', '8']], '0;1\\n1;1\\n')
    """
    if not width:
        return [], block
    if separator is None:
        cell = r' *+("[^\n"]*+"|[^\s"]++) ++'
    else:
        cell = rf'("[^\n"]*+"|[^\n"{separator}]*+)[{separator}]'
    pieces = re.split("\n" + cell * width, "\n" + block)
    columns = [pieces[1 + at :: width + 1] for at in range(width)]
    return columns, "\n".join(pieces[:: width + 1])[1:]


def words_as_digits(block: str) -> str:
    """True and False as Python, R and spreadsheets write them, which differ in length."""
    for true, false in ("True", "False"), ("TRUE", "FALSE"):
        if block.startswith((true, false)):
            return block.replace(false, "0").replace(true, "1")
    return block
