"""Writes columns as comma-separated text in which every number reads back exactly."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.polars_use import uses_polars
from scorer.reading.blocks import Column, Words, length_of

# Writing a cell in plain Python takes about as long as reading this many bytes.
BYTES_PER_CELL = 15
POLARS_FROM_CELLS = 2000


def csv_rows(rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode(errors="backslashreplace")


def csv_columns(columns: Sequence[Column]) -> bytes:
    """Writes columns of equal length."""
    cells = len(columns) * length_of(columns[0])
    if cells < POLARS_FROM_CELLS or not uses_polars(BYTES_PER_CELL * cells):
        lists = [
            [column.words[at] for at in column.of_row.tolist()]
            if isinstance(column, Words)
            else _plain(column).tolist()
            for column in columns
        ]
        return csv_rows(zip(*lists, strict=True))
    import polars as pl

    table = {
        str(at): pl.Series(column.words).gather(column.of_row)
        if isinstance(column, Words)
        else _plain(column)
        for at, column in enumerate(columns)
    }
    text = io.BytesIO()
    pl.DataFrame(table).write_csv(text, include_header=False)
    return text.getvalue()


def _plain(numbers: NDArray[Any]) -> NDArray[Any]:
    """Returns whole numbers as integers, and others with all the digits of a float64."""
    if numbers.dtype.kind == "f":
        numbers = numbers.astype(np.float64)
        if not ((np.abs(numbers) < 2**31).all() and (numbers == np.floor(numbers)).all()):
            return numbers
    return numbers.astype(np.int64)
