"""Reads rows of fixed width as a grid of bytes.

Programs write whole numbers alike from row to row, so within a video the rows differ only in their
digits. Subtracting a row of zeros checks every byte, and what remains is the digits.
"""

import re
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.reading.blocks import KEY, KEY_FRAMES, Cells, Words
from scorer.reading.header.start import Layout
from scorer.reading.text import PADDING, TRAILING, is_comment

MOST_BYTES_AT_ONCE = 256 * 1024  # so that the work stays in the processor's cache
# A stretch of like rows costs as much to set up as this many bytes do to read in other ways.
BYTES_PER_STRETCH = 8 * 1024
SHORT_STRETCHES = 4
_POWERS = 10 ** np.arange(8, 0, -1, dtype=np.int32)[:, np.newaxis]
_AS_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_WHOLE_NUMBER = re.compile(r" *(0{1,9})(?:[.,]0*)?(?:[eE][-+]?0+)? *")


class _Shape(NamedTuple):
    """Where the cells lie in rows that look alike."""

    room: bytes  # how far each byte may lie above the row of zeros
    texts: dict[int, slice]  # the cells that do not change within a stretch
    last_digits: NDArray[np.intp]  # of each number
    higher_digits: dict[int, slice]  # by the place in `last_digits`, where there are any


class _Stretch(NamedTuple):
    shape: _Shape
    first_row: bytes
    digits: NDArray[np.uint8]  # the last of each number, as numbers x rows
    higher: dict[int, NDArray[np.int32]]


def read_byte_grid(data: bytes, layout: Layout) -> Cells | None:
    columns, start = layout.columns, 0
    stretches: list[_Stretch] = []
    form = layout.separator, len(columns.names), columns.numbers, tuple(columns.texts)
    while start < len(data):
        row = data[start : data.index(b"\n", start) + 1]
        shape = _shape_of(row.translate(_AS_ZEROS), *form, columns.is_key)
        stretch = _read_stretch(data, start, row, shape) if shape else None
        if not stretch or len(stretches) > SHORT_STRETCHES + start // BYTES_PER_STRETCH:
            return None
        stretches.append(stretch)
        start += stretch.digits.shape[1] * len(row)
    return _joined(stretches, layout)


@lru_cache(maxsize=256)
def _shape_of(
    zeros: bytes,
    separator: str | None,
    width: int,
    numbers: tuple[int, ...],
    texts: tuple[int, ...],
    is_key: bool,
) -> _Shape | None:
    """Finds the cells in a row whose digits have all been made 0."""
    line = zeros[:-1].decode("latin-1")
    if not (line.isascii() and line.replace("\t", " ").isprintable()) or '"' in line:
        return None
    line = line.rstrip(TRAILING)
    pattern = rf"(?:^|(?<=[{separator}]))[^{separator}]*" if separator else r"\S+"
    spans = [slice(*found.span()) for found in re.finditer(pattern, line)]
    if len(spans) != width or is_comment(line):
        return None
    fixed, digits = {at: spans[at] for at in texts}, []
    for at in numbers:
        if not (found := _WHOLE_NUMBER.fullmatch(line, spans[at].start, spans[at].stop)):
            return None
        digits.append(range(*found.span(1)))
    if is_key:
        key = spans[texts[0]]
        found = KEY.fullmatch(line, key.start, key.stop)
        if not found or len(found[2]) > 9 or key.stop - key.start > 300:
            return None
        fixed[texts[0]] = slice(*found.span(1))
        digits.append(range(*found.span(2)))
    room = np.zeros(len(zeros), np.uint8)
    for at in set(range(width)) - {*numbers, *texts}:
        room[spans[at]] = np.frombuffer(zeros[spans[at]], np.uint8) == ord("0")
    room[[at for number in digits for at in number]] = 1
    higher = {at: slice(own[0], own[-1]) for at, own in enumerate(digits) if own[1:]}
    return _Shape((9 * room).tobytes(), fixed, np.array([n[-1] for n in digits]), higher)


def _read_stretch(data: bytes, start: int, row: bytes, shape: _Shape) -> _Stretch | None:
    """Reads the rows from `start` on for as long as they look like the first."""
    width, zeros = len(row), bytearray(row.translate(_AS_ZEROS))
    for span in shape.texts.values():
        zeros[span] = row[span]
    same = next(iter(shape.texts.values()), slice(0, 0))

    def differs(number: int) -> bool:
        at = start + number * width
        return data[at + width - 1] != row[-1] or not data.startswith(row[same], at + same.start)

    # This only guesses where the video ends. The subtraction below decides.
    most = min(len(data) - start, max(MOST_BYTES_AT_ONCE, width)) // width
    count = bisect_left(range(most), True, lo=1, key=differs) if differs(most - 1) else most
    grid = np.frombuffer(zeros * count, np.uint8)
    np.subtract(np.frombuffer(data, np.uint8, count * width, start), grid, out=grid)
    room = np.frombuffer(bytearray(shape.room) * count, np.uint8)
    is_other = np.greater(grid, room, out=room.view(np.bool_))
    if is_other.any():
        count = int(is_other.argmax()) // width
    if not count:
        return None
    by_byte = grid[: count * width].reshape(count, width).T
    higher = {at: _tens(by_byte[positions]) for at, positions in shape.higher_digits.items()}
    return _Stretch(shape, row, by_byte[shape.last_digits], higher)


def _tens(digits: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Gives what all but the last digit of a number add to it, from digits x rows."""
    weighted = digits.astype(np.int32, order="C")
    weighted *= _POWERS[-len(digits) :]
    tens: NDArray[np.int32] = np.add.reduce(weighted, axis=0, dtype=np.int32)
    return tens


def _joined(stretches: list[_Stretch], layout: Layout) -> Cells:
    columns, counts = layout.columns, [stretch.digits.shape[1] for stretch in stretches]
    numbers = list(np.concatenate([stretch.digits for stretch in stretches], axis=1))
    start = 0
    for stretch, count in zip(stretches, counts, strict=True):
        for at, higher in stretch.higher.items():
            numbers[at] = numbers[at].astype(np.int32, copy=False)
            numbers[at][start : start + count] += higher
        start += count
    cells: Cells = dict(zip((*columns.numbers, KEY_FRAMES), numbers, strict=False))
    for at in columns.texts:
        words = [one.first_row[one.shape.texts[at]].decode().strip(PADDING) for one in stretches]
        cells[at] = Words(words, np.arange(len(words)).repeat(counts))
    return cells
