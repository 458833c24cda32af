"""Turns a block of faultless rows into columns with Polars. Anything else is left to `cells`."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scorer.layouts.cells import Cells, Parser, split_key
from scorer.layouts.header import Columns
from scorer.reading.text import COMMENT_MARKS, PADDING, raw_cells
from scorer.reading.values import NUMBER

_KEY_ENDING = re.compile(r"([0-9]+)((?:\.[A-Za-z]\w*)?)$")
_DIGITS = "0123456789"


class _Irregular(Exception):
    pass


def read_cells_fast(
    block: str, first_line: int, separator: str | None, columns: Columns, parsers: dict[int, Parser]
) -> Cells | None:
    """Returns what `read_cells` would, or None unless every line is a row that can be read."""
    if any(mark in block for mark in COMMENT_MARKS):
        return None
    try:
        table = _table(block, separator, columns, parsers)
        numbers = {at: _numbers(table[:, at], parser) for at, parser in parsers.items()}
        names: list[str] = []
        name_of_row: NDArray[Any] = np.empty(0, np.int32)
        if columns.video is not None and columns.is_key:
            names, name_of_row, numbers[columns.video] = _split_keys(table[:, columns.video])
        elif columns.video is not None:
            names, name_of_row = _distinct(table[:, columns.video])
    except (_Irregular, pl.exceptions.PolarsError):
        return None
    names = [name.strip(PADDING) for name in names]
    return Cells(range(first_line, first_line + len(table)), numbers, names, name_of_row, {}, [])


def _table(
    block: str, separator: str | None, columns: Columns, parsers: dict[int, Parser]
) -> pl.DataFrame:
    first = [cell.strip(PADDING) for cell in raw_cells(block[: block.index("\n")], separator)]
    if not max(parsers) < len(first) <= columns.filled_width:
        raise _Irregular
    has_quotes, data = '"' in block, block.encode()

    def read(whole: type[pl.DataType], small: type[pl.DataType]) -> pl.DataFrame:
        types: list[type[pl.DataType]] = [pl.String] * columns.width
        for at in parsers:
            if first[at].lstrip("-").isdecimal():
                types[at] = small if at in columns.values.values() else whole
            elif NUMBER.fullmatch(first[at]):
                types[at] = pl.Float64
        return pl.read_csv(
            data,
            has_header=False,
            schema={str(at): kind for at, kind in enumerate(types)},
            separator=separator or " ",
            quote_char='"' if has_quotes else None,
            decimal_comma=separator != "," and "," in block,
        )

    try:
        table = read(pl.Int32, pl.Int8)
    except pl.exceptions.PolarsError:
        table = read(pl.Float64, pl.Float64)
    # An empty cell is a null, and so is every cell that a short row or an empty line lacks.
    nulls = table.null_count().row(0)
    needed = [at for at in (*parsers, columns.video) if at is not None]
    is_right = [
        not any(nulls[at] for at in needed),
        all(count == len(table) for count in nulls[columns.filled_width :]),
        not has_quotes or len(table) == block.count("\n"),  # a stray quote joins lines
    ]
    if any(nulls[: columns.filled_width]):
        separators = block.count(separator) if separator and not has_quotes else 0
        is_right.append(separators == len(table) * (columns.width - 1))
    if not all(is_right):
        raise _Irregular
    return table


def _numbers(column: pl.Series, parser: Parser) -> NDArray[Any]:
    if column.dtype == pl.String:
        spellings, spelling_of_row = _distinct(column)
        numbers = np.array(list(map(parser, spellings)), np.float64)[spelling_of_row]
    else:
        numbers = column.to_numpy()
    if numbers.dtype.kind == "f" and not np.isfinite(numbers).all():
        raise _Irregular
    return numbers


def _distinct(column: pl.Series) -> tuple[list[str], NDArray[np.int32]]:
    """Returns a column's distinct cells, and which of them each row has."""
    lengths, runs = column.rle().struct.unnest().get_columns()
    distinct = runs.unique(maintain_order=True)
    of_run = runs.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int32)
    return distinct.to_list(), np.repeat(of_run, lengths.to_numpy())


def _split_keys(keys: pl.Series) -> tuple[list[str], NDArray[np.int32], NDArray[np.int32]]:
    """Splits keys that all end as the first does. Frame numbers are usually padded alike."""
    found = _KEY_ENDING.search(keys[0])
    if not found or not keys.str.ends_with(found[2]).all():
        raise _Irregular
    digits, ending = len(found[1]), len(found[2])
    heads, head_of_row = _distinct(keys.str.head(-digits - ending))
    frames = keys.str.slice(-digits - ending, digits).cast(pl.UInt32, strict=False)
    if frames.has_nulls() or any(head[-1:] in _DIGITS for head in heads):
        stems = keys.str.strip_suffix(found[2])
        bare = stems.str.strip_chars_end(_DIGITS)
        heads, head_of_row = _distinct(bare)
        frames = stems.str.slice(bare.str.len_chars()).cast(pl.UInt32)
    videos = [split_key(f"{head.lstrip(PADDING)}0{found[2]}") for head in heads]
    if any(frame != 0 for _, frame in videos):
        raise _Irregular
    return [video for video, _ in videos], head_of_row, frames.to_numpy()
