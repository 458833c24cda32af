"""The fast way through label rows that differ only in their 0s and 1s.

Programs write every row alike, whatever the number format, so a block of text can be checked
and read as a grid of bytes. Anything else is left to the reader that goes cell by cell.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_ZERO = r"0(?:\.0*)?(?:[eE][-+]?0+)?"
_ROW_NUMBER = re.compile(r'("?)([0-9]{1,9})')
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
    found = re.fullmatch(rf"( *)({_ZERO})([,;\t] *| +)(?:\2\3)*\2[,;\t ]*\r?\n", line)
    if not found:
        return None
    step = len(found[2]) + len(found[3])
    digits = slice(len(found[1]), len(line.rstrip(",;\t \r\n")), step)
    zeros = np.frombuffer(line.encode(), np.uint8)
    fixed_bits = np.full(len(line), 0xFF, np.uint8)
    fixed_bits[digits] = 0xFE
    return RowPattern(found[3].strip(" ") or None, len(zeros[digits]), zeros, fixed_bits, digits)


def uniform_rows(block: str, pattern: RowPattern) -> NDArray[np.bool_] | None:
    """The labels as frames x cells, or None if any byte departs from the pattern."""
    if len(block) % len(pattern.zeros) or not block.isascii():
        return None
    grid = np.frombuffer(block.encode(), np.uint8).reshape(-1, len(pattern.zeros))
    if (grid & pattern.fixed_bits).tobytes() != pattern.zeros.tobytes() * len(grid):
        return None
    labels: NDArray[np.bool_] = grid[:, pattern.digits] == ord("1")
    return labels


def without_index(block: str, separator: str | None) -> tuple[int, str]:
    """The first row number and the text without its index; no text unless that counts up by 1."""
    lines = block.splitlines(keepends=True)
    found = _ROW_NUMBER.match(block)
    if not found:
        return 0, ""
    quote, first = found[1], int(found[2])
    ending = quote + (separator or " ")
    rests = []
    for number, line in enumerate(lines, first):
        start = f"{quote}{number}{ending}"
        if not line.startswith(start):
            return 0, ""
        rests.append(line[len(start) :])
    return first, "".join(rests)
