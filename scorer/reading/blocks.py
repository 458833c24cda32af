"""Columns of cells: the form in which text, arrays and data frames all reach `rows`."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.reading.header.columns import Columns
from scorer.reading.origins import Origin

# The position of the frame numbers, where a parser has taken them out of keys.
KEY_FRAMES = -1
KEY = re.compile(r"(.*)[/\\][^/\\]*?([0-9]{1,10})(?<![0-9]{11})(?:\.[A-Za-z]\w*)?")


class Words(NamedTuple):
    """A column of text, as its distinct words and which of them each row has."""

    words: Sequence[str]
    of_row: NDArray[Any]


Column = NDArray[Any] | Words
Cells = dict[int, Column]  # by position


class Block(NamedTuple):
    """Rows of one or more origins that have the same columns."""

    columns: Columns
    cells: Cells
    origins: Sequence[Origin]
    counts: Sequence[int]  # how many rows come from each origin
    lines: NDArray[np.int32]  # each row's line or row number in its origin


def as_words(texts: Iterable[str]) -> Words:
    numbers: dict[str, int] = {}
    of_row = [numbers.setdefault(text, len(numbers)) for text in texts]
    return Words(list(numbers), np.array(of_row, np.intp))


def length_of(column: Column) -> int:
    return len(column.of_row if isinstance(column, Words) else column)


def count_from(starts: Sequence[int], counts: Sequence[int]) -> NDArray[np.int32]:
    """Counts up from each start in turn.

    >>> count_from([1, 7], [3, 2]).tolist()
    [1, 2, 3, 7, 8]
    """
    if len(counts) == 1:
        return np.arange(starts[0], starts[0] + counts[0], dtype=np.int32)
    offsets = np.subtract(starts, np.cumsum(counts) - counts).astype(np.int32)
    numbers: NDArray[np.int32] = np.arange(sum(counts), dtype=np.int32) + offsets.repeat(counts)
    return numbers


def narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    """Holds small whole numbers in one byte each, so that every later step has less to move."""
    if numbers.dtype == np.bool_:
        return numbers.view(np.uint8)
    if numbers.dtype.kind == "f" or numbers.itemsize == 1 or not numbers.dtype.isnative:
        return numbers
    # Viewed as unsigned, a negative number is larger than any other.
    is_small = numbers.view(f"u{numbers.itemsize}").max() <= 127
    return numbers.astype(np.int8) if is_small else numbers


def split_key(key: str) -> tuple[str, float]:
    """Returns the video and the frame in a key. The frame is NaN if there is none.

    >>> split_key("crops/video45/00012.jpg")
    ('crops/video45', 12.0)
    """
    found = KEY.fullmatch(key[-300:])
    return (found[1], float(found[2])) if found else (key, math.nan)
