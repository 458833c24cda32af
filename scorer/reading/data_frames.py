"""Reads named columns as a block: a pandas or Polars data frame, or a dictionary of columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scorer.names import as_id
from scorer.problems import Fault, Unreadable, quoted
from scorer.reading.answers import answer_cells
from scorer.reading.arrays import as_array, as_column
from scorer.reading.blocks import Block, Cells, Column, Words, as_words, count_from
from scorer.reading.header.columns import Known, find_columns
from scorer.reading.header.roles import role_of
from scorer.reading.origins import Origin

NO_ROWS = Fault("empty_file", "The table is empty", "Give the rows that manifest.to_frame() lists.")
NESTED = Fault(
    "wrong_columns",
    "A column holds arrays, or is not as long as the others",
    "Give each target or class a column of its own, or pass a dictionary {video: array}.",
)


def is_table(given: Any) -> bool:
    """Says whether this is a pandas or Polars data frame, or a pandas series."""
    return hasattr(given, "columns") or hasattr(given, "reset_index")


def table_block(origin: Origin, table: Any) -> Block:
    """Reads a table by the rules for a file with a header. Raises `Unreadable`."""
    named = list(table.items()) if isinstance(table, Mapping) else _named_columns(table, origin)
    headings, series = [str(name) for name, _ in named], [column for _, column in named]
    count = len(series[0]) if series else 0
    if not count:
        raise Unreadable(NO_ROWS)
    row: list[Any] = [_first_cell(column) if len(column) == count else [] for column in series]
    has_video = origin.video is not None
    known = Known(origin.schema, origin.target, has_video, has_video, is_array=True)
    columns = find_columns(headings, list(map(str, row)), len(row), known)
    cells: Cells = {}
    for at in (*columns.texts, *columns.numbers):
        if origin.schema.rules.has_free_answers and at in columns.values.values():
            cells[at] = answer_cells(origin, series[at])
            continue
        try:
            if isinstance(row[at], list | tuple | Mapping) or np.ndim(row[at]):
                raise ValueError
            cells[at] = _words(series[at]) if at in columns.texts else _numbers(series[at])
        except (ValueError, TypeError):
            raise Unreadable(NESTED, quoted(headings[at])) from None
    return Block(columns, cells, [origin], [count], count_from([1], [count]))


def _named_columns(frame: Any, origin: Origin) -> list[tuple[Any, Any]]:
    """Gives the columns, after the levels of a pandas index that say where a row belongs."""
    if not hasattr(frame, "columns"):
        is_row = origin.video is not None and origin.schema.rules.unit == "video"
        frame = frame.to_frame().T if is_row else frame.to_frame("label")
    if not hasattr(frame, "reset_index"):
        return [(column.name, column) for column in frame.get_columns()]
    names = list(frame.index.names)
    has_ids = any(role_of(str(name)) == "video" for name in [*frame.columns, *names])
    if origin.video is None and not has_ids and type(frame.index).__name__ != "RangeIndex":
        usual = {1: ["index"], 2: ["video", "frame"]}.get(len(names), names)
        names = [own or name for own, name in zip(names, usual, strict=True)]
    levels = [(name, at) for at, name in enumerate(names) if name and name not in frame.columns]
    return [(name, frame.index.get_level_values(at)) for name, at in levels] + list(frame.items())


def _first_cell(column: Any) -> Any:
    return column.iloc[0] if hasattr(column, "iloc") else column[0]


def _numbers(column: Any) -> Column:
    if not hasattr(column, "to_numpy"):
        array = as_array(column)
        if array.ndim != 1:
            raise ValueError
        return as_column(array)
    is_numeric = column[:100].to_numpy().dtype.kind in "biuf"
    if is_numeric and (array := column.to_numpy()).dtype.kind in "biuf":
        return as_column(array)
    return _words(column)


def _words(column: Any) -> Words:
    if hasattr(column, "factorize"):
        of_row, cells = column.factorize(use_na_sentinel=False)
        return Words(list(map(as_id, cells)), of_row)
    if hasattr(column, "rle"):  # so Polars is loaded already
        from scorer.reading.parsers.with_polars import words_of

        return words_of(column.cast(str).fill_null(""))
    texts: Sequence[Any] = as_array(column).tolist() if hasattr(column, "ndim") else column
    return as_words(map(as_id, texts))
