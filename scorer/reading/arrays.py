"""Reads arrays, tensors and lists as blocks of columns, from memory or from .npy files."""

import io
import math
from collections.abc import Iterator, Mapping, Sequence
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from scorer.limits import MOST_FRAMES, too_much
from scorer.problems import Fault, Unreadable, counted, quoted
from scorer.reading import faults
from scorer.reading.blocks import Block, Column, as_words, count_from, narrowed
from scorer.reading.files import Budget, InputFile
from scorer.reading.formats import unsupported
from scorer.reading.header.columns import NO_VIDEO, Columns, Known, find_columns
from scorer.reading.header.start import NO_ROWS
from scorer.reading.origins import Origin

BATCH_CELLS = 1024 * 1024
LONGEST_WORD = 200
BAD_ARRAY = Fault(
    "bad_array",
    "An array cannot be read",
    "Save one array of numbers for each video with numpy.save, as frames x targets.",
)


def as_array(given: Any) -> NDArray[Any]:
    """Converts a list or a tensor. Rows that differ in length are a ValueError."""
    if isinstance(given, list | tuple) and given and hasattr(given[0], "detach"):
        given = list(map(as_array, given))
    if hasattr(given, "detach"):  # a PyTorch tensor, perhaps with a gradient or on a GPU
        given = given.detach().cpu()
        given = (given.float() if given.element_size() == 2 else given).numpy()  # no bfloat16
    array = np.asarray(given)
    return np.array(array.tolist()) if array.dtype == object else array


def as_column(array: NDArray[Any]) -> Column:
    return narrowed(array) if array.dtype.kind in "biuf" else as_words(map(str, array.tolist()))


class ArrayTables:
    """Takes one video's array after another, and joins those of the same width."""

    def __init__(self, frames: Mapping[str, int]) -> None:
        self._frames = frames
        self._columns: dict[tuple[Known, int], Columns] = {}
        self._waiting: dict[tuple[Columns, bool], list[tuple[Origin, NDArray[Any]]]] = {}
        self._waiting_cells = 0

    def add(self, origin: Origin, given: Any) -> Iterator[Block]:
        """Yields the blocks that fill up meanwhile. `flush` yields the rest."""
        try:
            array = as_array(given)
        except ValueError:
            raise Unreadable(
                faults.wrong_shape(origin.schema), "its rows differ in length"
            ) from None
        columns, rows = self._check_shape(origin, array.shape)
        is_numeric = array.dtype.kind in "biuf"
        table = array if is_numeric else array.astype(str)
        self._waiting.setdefault((columns, is_numeric), []).append(
            (origin, table.reshape(rows, -1))
        )
        self._waiting_cells += table.size
        if self._waiting_cells > BATCH_CELLS:
            yield from self.flush()

    def add_file(self, origin: Origin, file: InputFile, budget: Budget) -> Iterator[Block]:
        """Reads a .npy file, and no more of it than its header if the shape is wrong."""
        chunks, damaged = file.chunks(), f"{quoted(file.path)} is damaged or cut off"
        top = io.BytesIO(next(chunks, b""))
        try:
            is_first_version = npy.read_magic(top) == (1, 0)
            read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, is_by_column, dtype = read(top)
        except (ValueError, TypeError, SyntaxError, OverflowError, TokenError):
            raise Unreadable(BAD_ARRAY, damaged) from None
        if dtype.hasobject:
            raise Unreadable(unsupported("a pickle"), quoted(file.path))
        if (
            dtype.kind not in "biufU"
            or len(shape) > 2
            or not 0 < dtype.itemsize <= 4 * LONGEST_WORD
        ):
            raise Unreadable(BAD_ARRAY, f"it has shape {shape} and type {dtype.name}")
        if top.tell() + math.prod(shape) * dtype.itemsize > file.size:
            raise Unreadable(BAD_ARRAY, damaged)
        budget.check_size(file.size)
        budget.spend_lines(self._check_shape(origin, shape)[1])
        array = np.frombuffer(b"".join([top.read(), *chunks]), dtype, math.prod(shape))
        yield from self.add(origin, array.reshape(shape, order="F" if is_by_column else "C"))

    def flush(self) -> Iterator[Block]:
        waiting, self._waiting, self._waiting_cells = self._waiting, {}, 0
        for (columns, is_numeric), arrays in waiting.items():
            origins, tables = zip(*arrays, strict=True)
            table, counts = np.concatenate(tables), list(map(len, tables))
            table = narrowed(table) if is_numeric else table
            cells = {
                at: table[:, at] if is_numeric else as_column(table[:, at])
                for at in columns.numbers
            }
            yield Block(columns, cells, origins, counts, count_from([1] * len(counts), counts))

    def _check_shape(self, origin: Origin, shape: Sequence[int]) -> tuple[Columns, int]:
        """Gives the columns and the number of rows of an array, or raises `Unreadable`."""
        schema, size = origin.schema, math.prod(shape)
        if origin.video is None:
            raise Unreadable(NO_VIDEO)
        if schema.rules.has_events and not size:
            raise Unreadable(NO_ROWS)
        is_by_video = schema.rules.unit == "video"
        is_clip = is_by_video and not schema.rules.has_events
        rows = 1 if not shape or (is_by_video and len(shape) == 1) else shape[0]
        frames = 1 if is_clip else self._frames.get(origin.video)

        def misshapen() -> Unreadable:
            return Unreadable(faults.wrong_shape(schema), f"shape {tuple(shape)}")

        if len(shape) > 2 or min(shape, default=1) < 1 or (is_clip and rows != 1):
            raise misshapen()
        width = size // rows
        if rows != frames and faults.is_transposed(schema, rows, width, frames) and frames:
            raise Unreadable(faults.transposed(schema), f"shape {tuple(shape)}")
        if width not in (len(schema.columns), len(schema.rules.headings), 1):
            raise misshapen()
        known = Known(schema, origin.target, has_video=True, is_video_certain=True, is_array=True)
        if (known, width) not in self._columns:
            try:
                self._columns[known, width] = find_columns((), ["0"] * width, width, known)
            except Unreadable as error:
                raise error if error.fault.code == "missing_columns" else misshapen() from None
        if frames is not None and rows != frames:
            detail = f"{counted(rows, 'row')} for {counted(frames, 'frame')}"
            raise Unreadable(faults.WRONG_ROWS, detail)
        if rows > MOST_FRAMES:
            raise too_much(MOST_FRAMES, "frames")
        return self._columns[known, width], rows
