"""Turns faultless rows of any width into columns with Polars. Ask `uses_polars` first."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scorer.reading.blocks import KEY_FRAMES, Cells, Column, Words, split_key
from scorer.reading.header.start import Layout
from scorer.reading.text import PADDING, count_of, raw_cells
from scorer.reading.values import NUMBER

_KEY_ENDING = re.compile(r"([0-9]+)((?:\.[A-Za-z]\w*)?)$")
_DIGITS = "0123456789"


class _Irregular(Exception):
    pass


def read_with_polars(data: bytes, layout: Layout) -> Cells | None:
    columns = layout.columns
    # Comments are not for Polars to judge, and it splits at one kind of space only.
    has_other_spaces = not layout.separator and (b"\t" in data or not data.isascii())
    if b"#" in data or b"%" in data or has_other_spaces:
        return None
    try:
        table = _table(data, layout)
        cells = {at: _column(table[str(at)]) for at in columns.numbers}
        for at in columns.texts:
            if columns.is_key and at == columns.ids[0]:
                cells[at], cells[KEY_FRAMES] = _split_keys(table[str(at)])
            else:
                cells[at] = words_of(table[str(at)])
    except (_Irregular, pl.exceptions.PolarsError):
        return None
    return cells


def _table(data: bytes, layout: Layout) -> pl.DataFrame:
    columns, separator, filled = layout.columns, layout.separator, len(layout.columns.names)
    first = [c.strip(PADDING) for c in raw_cells(data[: data.index(b"\n")].decode(), separator)]
    if not max(columns.numbers) < len(first) <= filled:
        raise _Irregular
    has_quotes, needed = b'"' in data, {*columns.numbers, *columns.texts}
    # Polars counts a row's cells only if it reads them all, which is slow where few are needed.
    skips = 2 * len(needed) < len(first) == columns.width and separator and not has_quotes
    if skips:
        needed.add(filled - 1)
    values = {at: columns.schema.by_column[target] for target, at in columns.values.items()}
    values |= dict.fromkeys(columns.probabilities, columns.schema)
    small = () if columns.schema.rules.has_events else values
    reals = {at for at, own in values.items() if own.rules.values == "real" or own.is_confidences}

    def read(whole: type[pl.DataType], value: type[pl.DataType]) -> pl.DataFrame:
        types: list[type[pl.DataType]] = [pl.String] * columns.width
        for at in columns.numbers:
            if first[at].lstrip("-").isdecimal() and at not in reals:
                types[at] = value if at in small else whole
            elif NUMBER.fullmatch(first[at]):
                types[at] = pl.Float64
        return pl.read_csv(
            data,
            has_header=False,
            schema={str(at): kind for at, kind in enumerate(types)},
            columns=sorted(needed) if skips else None,
            separator=separator or " ",
            quote_char='"' if has_quotes else None,
            decimal_comma=separator != "," and b"," in data,
        )

    try:
        table = read(pl.Int32, pl.Int8)
    except pl.exceptions.PolarsError:
        table = read(pl.Float64, pl.Float64)
    # An empty cell is a null, and so is every cell that a short row or an empty line lacks.
    nulls = {int(at): count for at, count in table.null_count().row(0, named=True).items()}
    is_right = [
        not any(nulls[at] for at in needed),
        all(nulls[at] == len(table) for at in range(filled, columns.width)),
        not has_quotes or len(table) == count_of(data, "\n"),  # a stray quote joins lines
    ]
    if skips or any(nulls[at] for at in range(filled)):
        separators = count_of(data, separator) if separator and not has_quotes else 0
        is_right.append(separators == len(table) * (columns.width - 1))
    if not all(is_right):
        raise _Irregular
    return table


def _column(column: pl.Series) -> Column:
    if column.dtype == pl.String:
        return words_of(column)
    numbers = column.to_numpy()
    if numbers.dtype.kind == "f" and not np.isfinite(numbers).all():
        raise _Irregular
    return numbers


def words_of(column: pl.Series) -> Words:
    """Gives a column of text as its distinct cells, and which of them each row has."""
    lengths, runs = column.rle().struct.unnest().get_columns()
    distinct = runs.unique(maintain_order=True)
    of_run = runs.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.intp)
    words = [word.strip(PADDING) for word in distinct.to_list()]
    # Some of Polars' builds count in unsigned 64 bits, which numpy does not take for lengths.
    return Words(words, np.repeat(of_run, lengths.to_numpy().astype(np.intp)))


def _split_keys(keys: pl.Series) -> tuple[Words, NDArray[Any]]:
    """Splits keys that all end as the first does. Frame numbers are usually padded alike."""
    found = _KEY_ENDING.search(keys[0])
    if not found or not keys.str.ends_with(found[2]).all():
        raise _Irregular
    digits, ending = len(found[1]), len(found[2])
    heads = words_of(keys.str.head(-digits - ending))
    frames = keys.str.slice(-digits - ending, digits).cast(pl.UInt32, strict=False)
    if frames.has_nulls() or any(head[-1:] in _DIGITS for head in heads.words):
        stems = keys.str.strip_suffix(found[2])
        bare = stems.str.strip_chars_end(_DIGITS)
        heads = words_of(bare)
        frames = stems.str.slice(bare.str.len_chars()).cast(pl.UInt32)
    videos = [split_key(f"{head}0{found[2]}") for head in heads.words]
    if any(frame != 0 for _, frame in videos):
        raise _Irregular
    return Words([video for video, _ in videos], heads.of_row), frames.to_numpy()
