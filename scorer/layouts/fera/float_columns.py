"""The fast way through a wide table of floats, of which only some columns matter.

The cells that matter are cut out as bytes and parsed as one JSON array. JSON's parser rounds as
`float` does, several times faster, and needs no time to load, as Polars would.
"""

import re
import struct
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

NEWLINE, SPACE = b"\n "
_NEGATIVE_ZERO = re.compile(rb"-0[ \t,]")  # an integer to JSON, and so it would lose its sign


def float_columns(
    block: str, separator: str | None, width: int, positions: Sequence[int]
) -> NDArray[np.float64] | None:
    r"""Returns rows x positions, or None unless all rows are whole and those cells JSON's numbers.

    >>> float_columns("1,5;x;2e1\n-3;;0\n", ";", 3, [2, 0]).tolist()
    [[20.0, 1.5], [0.0, -3.0]]
    """
    if '"' in block or not block.isascii():
        return None
    text = np.frombuffer(block.encode(), np.uint8)
    ends = _cell_ends(text, separator or " ", width)
    if ends is None or not (separator or _has_single_spaces(block, text, ends)):
        return None
    is_wanted = np.zeros(width, np.bool_)
    is_wanted[list(positions)] = True
    cells = _cut_out(text, ends, is_wanted)
    if separator != ",":
        cells = cells.replace(b",", b".").replace((separator or " ").encode(), b",")
    numbers = _numbers(cells.replace(b"\n", b","), len(ends) * len(positions))
    if numbers is None:
        return None
    return numbers.reshape(len(ends), -1)[:, np.sort(positions).searchsorted(positions)]


def _cell_ends(text: NDArray[np.uint8], separator: str, width: int) -> NDArray[np.intp] | None:
    """Returns where each cell ends, as rows x width, or None if any row has another width."""
    is_end = text == NEWLINE
    rows = np.count_nonzero(is_end)
    is_end |= text == ord(separator)
    ends = np.flatnonzero(is_end)
    if len(ends) != rows * width or (text[ends[width - 1 :: width]] != NEWLINE).any():
        return None
    return ends.reshape(rows, width)


def _has_single_spaces(block: str, text: NDArray[np.uint8], ends: NDArray[np.intp]) -> bool:
    """Says whether nothing but one space could be taken for what separates two cells."""
    if any(mark in block for mark in ",;|") or np.count_nonzero(text < SPACE) != len(ends):
        return False
    return bool(np.diff(ends.ravel(), prepend=-1).min() > 1)


def _cut_out(
    text: NDArray[np.uint8], ends: NDArray[np.intp], is_wanted: NDArray[np.bool_]
) -> bytes:
    """Returns the cells of the wanted columns, each with the byte that ends it."""
    # Neighbours that are kept or dropped alike are handled as one.
    last_of_run = np.flatnonzero(np.diff(is_wanted, append=~is_wanted[-1]))
    lengths = np.diff(ends.take(last_of_run, axis=1).ravel(), prepend=-1)
    return text[np.tile(is_wanted[last_of_run], len(ends)).repeat(lengths)].tobytes()


def _numbers(cells: bytes, count: int) -> NDArray[np.float64] | None:
    """Parses `count` numbers, each of which is followed by a comma."""
    from pydantic_core import from_json

    try:
        numbers = np.frombuffer(struct.pack(f"{count}d", *from_json(b"[%b]" % cells[:-1])))
    except (ValueError, OverflowError, struct.error):
        return None
    if not numbers.all() and _NEGATIVE_ZERO.search(cells):
        return None
    return numbers
