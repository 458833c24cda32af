"""Presents numpy arrays and JSON as text tables, so that every layout and check applies to them."""

import io
import json
import math
from collections.abc import Iterator, Sequence
from functools import partial
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from scorer.decoding import decoded
from scorer.limits import MIB, WIDEST_CELL, too_large
from scorer.problems import Fault, Refused, quoted
from scorer.reading.csv_text import csv_columns, csv_rows
from scorer.reading.files import Budget, InputFile
from scorer.reading.formats import unsupported
from scorer.rules.keys import MOST_COLUMNS
from scorer.rules.rules import Rules

# JSON is parsed whole, and takes many times its size in memory.
MOST_JSON_BYTES = 64 * MIB
MOST_JSON_VALUES = 3_000_000
CELLS_AT_ONCE = 100_000
BAD_ARRAY = Fault(
    "bad_array",
    "An array cannot be read",
    "Save one array of numbers for each video with numpy.save, as frames x targets.",
)
BAD_JSON = Fault(
    "bad_json",
    "A JSON file cannot be read",
    "Write one object that gives each video its answer or its rows, or a list of rows as objects.",
)


def arrays_as_text(files: Sequence[InputFile], rules: Rules, budget: Budget) -> list[InputFile]:
    """Returns a text file for each .npy file."""
    arrays = [file for file in files if file.has_ending(".npy")]
    size = sum(file.size for file in arrays)
    budget.check_size(size)
    cells = size // 4  # near enough to choose the quicker way of writing them
    return [
        file._replace(
            chunks=partial(_array_text, file, rules, cells),
            is_text=True,
            array=partial(_load_table, file, rules),
        )
        for file in arrays
    ]


def _load_table(file: InputFile, rules: Rules) -> NDArray[Any]:
    table = _load_array(file)
    if table.ndim < 2:
        table = table.reshape(1, -1) if rules.unit == "video" else table.reshape(-1, 1)
    if table.shape[1] > MOST_COLUMNS:
        raise BAD_ARRAY.refusal(f"{quoted(file.path)} has shape {table.shape}")
    return table


def _array_text(file: InputFile, rules: Rules, all_cells: int) -> Iterator[bytes]:
    table = _load_table(file, rules)
    # Only in an array may FERA's twelve columns go unnamed, as in `write_submission`.
    if table.shape[1] == len(rules.classes) != rules.columns and table.dtype.kind != "U":
        yield csv_rows([rules.classes])
    step = CELLS_AT_ONCE // table.shape[1]
    for start in range(0, len(table), step):
        part = table[start : start + step]
        yield csv_rows(part) if part.dtype.kind == "U" else csv_columns(list(part.T), all_cells)


def _load_array(file: InputFile) -> NDArray[Any]:
    """Reads numbers or words. Unlike numpy.load, it allocates no more than the file holds."""
    data = b"".join(file.chunks())
    stream = io.BytesIO(data)
    try:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        shape, is_by_column, dtype = read_header(stream)
        if dtype.hasobject:
            raise unsupported("a pickle").refusal(quoted(file.path))
        if dtype.kind not in "biufU" or len(shape) > 2 or math.prod(shape) < 1:
            raise BAD_ARRAY.refusal(f"{quoted(file.path)} has shape {shape} and type {dtype.name}")
        values = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        return values.reshape(shape, order="F" if is_by_column else "C")
    except (ValueError, TypeError, SyntaxError, OverflowError, TokenError) as error:
        raise BAD_ARRAY.refusal(f"{quoted(file.path)} is damaged or cut off") from error


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, with any repeated key kept so that it can be refused."""


def json_as_text(files: Sequence[InputFile], rules: Rules, budget: Budget) -> list[InputFile]:
    """Returns the text files that the .json files stand for."""
    found = []
    for file in files:
        if not file.has_ending(".json") or "manifest" in file.path.rpartition("/")[2].lower():
            continue
        try:
            for path, rows in _json_tables(file, _load_json(file, budget), rules):
                text = csv_rows(["null" if cell is None else cell for cell in row] for row in rows)
                budget.spend_file(path, len(text))
                found.append(InputFile(path, len(text), partial(iter, [text]), is_text=True))
        except json.JSONDecodeError as error:
            raise BAD_JSON.refusal(f"line {error.lineno} of {quoted(file.path)}") from error
        except (ValueError, RecursionError) as error:
            raise BAD_JSON.refusal(f"{quoted(file.path)} is not a table") from error
    return found


def _load_json(file: InputFile, budget: Budget) -> Any:
    def refusal(limit: int, unit: str) -> Refused:
        remedy = "Send a CSV table or numpy arrays instead."
        return too_large("A JSON file", limit, unit)._replace(remedy=remedy).refusal()

    budget.check_size(file.size)
    if file.size > MOST_JSON_BYTES:
        raise refusal(MOST_JSON_BYTES, "bytes")
    text = decoded(b"".join(file.chunks()))
    most = min(MOST_JSON_VALUES, budget.limits.upload_bytes // WIDEST_CELL)
    if sum(map(text.count, ",[{")) > most:
        raise refusal(most, "values")
    return json.loads(text, object_pairs_hook=_Pairs)


def _json_tables(
    file: InputFile, content: Any, rules: Rules
) -> Iterator[tuple[str, Iterator[Any]]]:
    """Yields the name and rows of each table. What is no table raises a ValueError."""
    if not isinstance(content, list) or not content:
        raise ValueError
    if not isinstance(content, _Pairs):
        yield file.path, _rows_of(content, rules)
    elif rules.unit == "video" or "/" in content[0][0]:
        rows = (_Pairs([("video", key), *_named(value, rules)]) for key, value in content)
        yield file.path, _table_of(rows)
    else:
        suffix = "-scores" if file.has_ending("scores.json") else ""
        for key, value in content:
            yield f"{file.path}/{key}{suffix}.csv", _rows_of(value, rules)


def _named(row: Any, rules: Rules) -> list[tuple[str, Any]]:
    """Names the cells of one row."""
    if isinstance(row, _Pairs):
        return row
    cells = row if isinstance(row, list) else [row]
    if len(cells) == len(rules.classes) != rules.columns:
        return list(zip(rules.classes, cells, strict=True))
    if len(cells) == 1:
        return [("label", cells[0])]
    return [(str(at), cell) for at, cell in enumerate(cells)]


def _rows_of(value: Any, rules: Rules) -> Iterator[Any]:
    """Yields a header and rows, from a list of rows or an object of columns."""
    if not isinstance(value, list):
        raise ValueError
    if not isinstance(value, _Pairs):
        yield from _table_of(_named(row, rules) for row in value)
    elif all(isinstance(column, list) for _, column in value):
        yield [name for name, _ in value]
        yield from zip(*(column for _, column in value), strict=True)
    else:
        raise ValueError


def _table_of(rows: Iterator[list[tuple[str, Any]]]) -> Iterator[Any]:
    names = None
    for row in rows:
        if names is None:
            names = [name for name, _ in row]
            yield names
        cells = dict(row)
        if len(row) != len(names) or cells.keys() != set(names):
            raise ValueError
        yield [cells[name] for name in names]
