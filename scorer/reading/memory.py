"""Finds the tables in what a program holds in memory, or has written as JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from scorer.decoding import decoded
from scorer.limits import MIB, WIDEST_CELL, too_large
from scorer.names import as_id
from scorer.problems import Fault, Refused, Unreadable, quoted
from scorer.reading.arrays import as_array
from scorer.reading.data_frames import is_table
from scorer.reading.faults import wrong_shape
from scorer.reading.fera import DUPLICATE
from scorer.reading.files import Budget, InputFile
from scorer.reading.header.headings import usual_names
from scorer.reading.origins import Schema
from scorer.rules.values.answers import LONGEST_ANSWER

# JSON is parsed whole, and takes many times its size in memory.
MOST_JSON_BYTES = 64 * MIB
MOST_JSON_VALUES = 3_000_000
BAD_JSON = Fault(
    "bad_json",
    "A JSON file cannot be read",
    "Write one object that gives each video its answer or its rows, or a list of rows as objects.",
)
_LACKS_KEY = BAD_JSON._replace(remedy="Give every row the same keys.")
_NOT_SPACE = re.compile(r"\S")
_PLAIN = (str, int, float, list, tuple, np.ndarray, np.generic)


def tables_in(given: Any, schema: Schema) -> Iterator[tuple[str | None, Any]]:
    """Yields each array or table with its video's key, which is None for a table of many."""
    if hasattr(given, "collect"):  # a lazy Polars frame
        given = given.collect()
    if is_table(given):
        yield None, given
    elif hasattr(given, "items"):
        yield from _by_video(given, schema)
    elif _are_records(given):
        yield None, _as_columns(given)
    elif batches := _batches_in(given):
        yield from _in_batches(batches, schema)
    else:
        remedy = "Pass {video: values}, (videos, values), or a data frame with a column video."
        fault = Fault("wrong_columns", "The values do not say which video they belong to", remedy)
        raise Unreadable(fault, f"their type is {type(given).__name__}")


def _by_video(given: Any, schema: Schema) -> Iterator[tuple[str | None, Any]]:
    if schema.rules.has_free_answers:
        yield None, {"video": list(given), schema.names[0]: list(given.values())}
        return
    is_clips = schema.rules.unit == "video" and not schema.rules.has_events
    if is_clips and given and all(isinstance(values, _PLAIN) for values in given.values()):
        # Only a fault makes it worth looking at each clip.
        with suppress(Unreadable, ValueError):
            yield None, _keyed({"video": list(given)}, list(given.values()), schema)
            return
    for key, values in given.items():
        if _are_records(values):
            values = _as_columns(values)
        elif is_clips and isinstance(values, Mapping):
            values = _as_columns([values])
        elif schema.rules.has_events and values is None:
            values = []
        yield as_id(key), values


def _are_records(given: Any) -> bool:
    return isinstance(given, list) and bool(given) and isinstance(given[0], Mapping)


def _as_columns(records: Sequence[Any]) -> dict[Any, list[Any]]:
    """Gives the columns of the keys that most rows have. Every row must have those."""
    if not all(isinstance(row, Mapping) for row in records):
        raise Unreadable(BAD_JSON, "some of its rows are no objects")
    counts = Counter(name for row in records for name in row)
    usual = [name for name, count in counts.items() if 2 * count >= len(records)]
    for name in usual:
        if counts[name] < len(records):
            number = next(at for at, row in enumerate(records, 1) if name not in row)
            raise Unreadable(_LACKS_KEY, f"row {number} lacks {quoted(str(name))}")
    return {name: [row[name] for row in records] for name in usual}


def _keyed(keys: dict[str, Any], values: Any, schema: Schema) -> dict[str, Any]:
    """Gives the columns of a table that has a row of values for each key."""
    array = as_array(values)
    if array.ndim == 3 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2) or len(array) != len(keys["video"]) or not array.size:
        raise Unreadable(wrong_shape(schema), f"shape {array.shape}")
    table = array.reshape(len(array), -1)
    names = usual_names(["0"] * table.shape[1], table.shape[1], schema, None, is_array=True)
    return keys | dict(zip(names, table.T, strict=True))


def _batches_in(given: Any) -> Sequence[Sequence[Any]]:
    """Gives a model's outputs as a list of (videos, values) or (videos, frames, values)."""
    batches = [given] if isinstance(given, tuple) else given
    if not isinstance(batches, list):
        return []
    fit = (isinstance(one, tuple | list) and len(one) in (2, 3) for one in batches)
    return batches if all(fit) and all(np.iterable(one[0]) for one in batches) else []


def _in_batches(
    batches: Sequence[Sequence[Any]], schema: Schema
) -> Iterator[tuple[str | None, Any]]:
    try:
        if any(len(set(map(len, batch))) != 1 for batch in batches):
            raise ValueError
        videos = [as_id(video) for batch in batches for video in batch[0]]
        _, *others = zip(*batches, strict=True)
        if schema.rules.has_free_answers:
            (answers,) = others
            yield None, {"video": videos, schema.names[0]: [one for own in answers for one in own]}
            return
        *frames, values = (np.concatenate(list(map(as_array, column))) for column in others)
    except (ValueError, TypeError):
        raise Unreadable(wrong_shape(schema), "a batch needs one row for each id") from None
    if frames or schema.rules.unit == "video":
        keys = dict(zip(("video", "frame"), (videos, *frames), strict=False))
        yield None, _keyed(keys, values, schema)
        return
    rows: dict[str, list[int]] = {}
    for row, video in enumerate(videos):
        rows.setdefault(video, []).append(row)
    yield from ((video, values[own]) for video, own in rows.items())


def load_json(file: InputFile, schema: Schema, budget: Budget) -> Any:
    """Gives the content of a file of JSON or JSON Lines in a form that `tables_in` takes."""
    bad_json = BAD_JSON
    if schema.rules.has_free_answers:
        row = json.dumps({"video": "clip_01", schema.names[0]: "..."})
        bad_json = BAD_JSON._replace(
            remedy=f"Write JSON Lines, with a line such as {row} for each video."
        )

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
    try:
        content = _parsed(text, is_lines=file.has_ending(".jsonl", ".ndjson"))
        if not (_are_records(content) or (content and isinstance(content, dict))):
            raise ValueError
        if (
            isinstance(content, dict)
            and schema.rules.unit == "frame"
            and "/" in next(iter(content))
        ):
            rows = list(content.values())  # each under a key such as video45/00001.jpg
            if _are_records(rows):
                return [{"video": key} | row for key, row in content.items()]
            columns = _keyed({"video": list(content)}, rows, schema)
            return [
                dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
            ]
    except json.JSONDecodeError as error:
        raise Unreadable(bad_json, f"line {error.lineno} is not JSON") from error
    except (ValueError, TypeError, RecursionError) as error:
        raise Unreadable(bad_json, "it is not a table") from error
    return content


def _parsed(text: str, is_lines: bool) -> Any:
    """Reads one value or, from JSON Lines, the list of all."""
    decoder, values = json.JSONDecoder(object_pairs_hook=_without_repeats), []
    start = _NOT_SPACE.search(text)
    while start:
        value, end = decoder.raw_decode(text, start.start())
        values.append(value)
        start = _NOT_SPACE.search(text, end)
    is_one = len(values) == 1 and not (is_lines and isinstance(values[0], dict))
    return values[0] if is_one else values


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise Unreadable(DUPLICATE, quoted(key))
        if isinstance(value, str) and len(value) > LONGEST_ANSWER:
            raise Unreadable(too_large("A text", LONGEST_ANSWER, "characters"), quoted(key))
        found[key] = value
    return found
