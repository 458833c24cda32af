"""Which headings name targets or classes, and what the columns are called where none does."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from scorer.names import Key, words
from scorer.problems import Fault, Unreadable, counted
from scorer.reading.faults import wrong_columns
from scorer.reading.header.events import usual_event_names
from scorer.reading.header.roles import role_of
from scorer.reading.origins import Schema
from scorer.reading.values import NUMBER, is_fraction, is_value, number_in

AU_NAME = re.compile(r"(?<![a-z])(?:au|ad|action[ _.]?unit)[ _.-]*(\d{1,4})(?!\d)", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*\D)(\d{1,4})", re.ASCII)
_ROW_NUMBERS = ("", "0", "1", "[1]")  # as pandas and R put them before a lone answer


@lru_cache(maxsize=4096)
def name_key(name: str) -> Key:
    """Normalises a heading, so that all its spellings give one key.

    >>> name_key("AU06") == name_key("au_6")
    True
    """
    return tuple(re.sub(r"^0+(?=\d)", "", word) for word in words(name))


def named_values(names: Sequence[str], sought: Sequence[str]) -> list[tuple[int, int]]:
    """Gives which of the `sought` targets or classes a header names, each with its position.

    >>> named_values(["frame", "AU12_c", "au 1", "AU1_old"], ["AU1", "AU12"])
    [(0, 2), (1, 1)]
    """
    numbers = {name_key(name): number for number, name in enumerate(sought)}
    found = [(numbers[key], at) for at, key in enumerate(map(name_key, names)) if key in numbers]
    if len(found) < len(sought):
        # An AU's name may stand among other words, unless another column has it alone.
        plain = {number for number, _ in found}
        for at, au in enumerate(map(AU_NAME.search, names)):
            number = numbers.get(("au", str(int(au[1])))) if au else None
            if number is not None and number not in plain:
                found.append((number, at))
    return found


def numbering(names: Sequence[str]) -> tuple[str, list[int]] | None:
    """Gives the prefix and numbers of headings such as V1, V2, V3 after any with a role."""
    prefix, numbers = None, []
    for name in reversed(names):
        if NUMBER.fullmatch(name):
            own, number = "", number_in(name)
        elif (found := _NUMBERED.fullmatch(name)) and not role_of(name):
            own, number = found[1], int(found[2])
        else:
            break
        if prefix not in (None, own) or not 0 <= number < 10_000 or number % 1:
            return None
        prefix = own
        numbers.append(int(number))
    # A single letter before numbers is more likely an id, which makes the line a row.
    others = names[: len(names) - len(numbers)]
    if prefix is None or not all(role_of(name) and len(name) != 1 for name in others):
        return None
    return (prefix, numbers[::-1]) if len(set(numbers)) == len(numbers) else None


def numbered_aus(names: Sequence[str], schema: Schema) -> list[str] | None:
    """Spells out a header that gives AUs by their numbers, as BP4D's 0,1,2,... does."""
    rules, (prefix, numbers) = schema.rules, numbering(names) or ("", [])
    others, order = list(names[: len(names) - len(numbers)]), sorted(numbers)
    if not (rules.aus and numbers):
        return None
    if rules.columns and order == list(range(rules.columns)):  # pandas counts from 0
        return others + [f"AU{number + 1}" for number in numbers]
    if rules.columns:
        is_run = order[-1] - order[0] == len(order) - 1
        fits = not is_run or order == list(range(1, rules.columns + 1))
    else:
        fits = not prefix and numbers != list(range(len(rules.aus)))
    has_frames_first = numbers[0] == 0 and not others
    if not fits or not set(numbers) >= set(rules.aus) or (0 in numbers and not has_frames_first):
        return None
    return others + [f"AU{number}" if number else "frame" for number in numbers]


def counts_columns(names: Sequence[str]) -> int:
    """Gives how many of the last headings only count the columns, as 0, 1, 2 or V1, V2 do."""
    prefix, numbers = numbering(names) or ("", [])
    first = 1 if prefix and numbers[0] == 1 and not AU_NAME.search(names[-1]) else 0
    return len(numbers) if numbers == list(range(first, first + len(numbers))) else 0


def could_be_a_row(cells: Sequence[str], schema: Schema) -> bool:
    """Says whether a line of numbers that could be a header could also be a row of data."""
    if not all(map(NUMBER.fullmatch, cells)):
        return False
    if schema.rules.has_events:
        return False  # an event from frame 0 to frame 1 is far rarer than pandas' header
    if schema.rules.values == "class":
        return len(cells) <= 3
    if schema.is_confidences:
        return schema.rules.columns < 3
    values = np.array(list(map(number_in, cells[1:])))  # the first may be a frame number
    if schema.rules.has_subtasks:
        from_the_end = zip(schema.by_column[::-1], values[::-1, np.newaxis], strict=False)
        return not any(own.invalid(value).any() for own, value in from_the_end)
    return not schema.invalid(values).any()


def usual_names(
    row: Sequence[str], width: int, schema: Schema, target: int | None, is_array: bool = False
) -> list[str]:
    """Names the columns of a table without a header: ids and frames if there is room, then values.

    `width` counts the empty cells at the end of the row too. An array holds only values.
    """
    rules = schema.rules
    values = list(schema.columns if target is None else [schema.names[target]])
    count = len(rules.headings)
    if rules.has_events and len(row) < width == len(rules.file_columns):
        row = [*row, *[""] * (width - len(row))]
    if _fits_file_columns(row, schema) and not is_array:
        return list(rules.file_columns)
    if rules.has_events:
        return usual_event_names(row, width, schema, is_array)
    if is_array and len(row) == count and target is None:
        return list(rules.headings)
    if rules.values == "class" and len(row) >= count and any(map(is_fraction, row[-count:])):
        values = list(rules.classes)

    keys = len(row) - len(values)
    if keys < 0 <= width - len(values):  # the last cells are empty
        keys = min(width - len(values), 1) if schema.is_confidences else 0
    frame = [] if rules.unit == "video" else [schema.usual_header[1]]
    if keys == 0:
        return values
    if keys == 1 and frame and not is_array:
        if not row[0]:
            return ["unused", *values]
        if not is_value(row[0]):
            return ["video", *values]
        return ["index" if len(values) == rules.columns else frame[0], *values]
    for ids in (["video"], list(rules.id_columns)):
        if ids and keys == len(ids) + len(frame) and not is_array:
            return ids + frame + values
    if rules.columns and target is None and len(row) - count in (0, 1):
        raise Unreadable(_unnamed_aus(schema))
    detail = f"{counted(len(row), 'column')} instead of {len(values)}"
    raise Unreadable(wrong_columns(schema), detail)


def _fits_file_columns(row: Sequence[str], schema: Schema) -> bool:
    names = schema.rules.file_columns
    if len(row) != len(names):
        return False
    # A video's id and a probability for each class may happen to be as many.
    labels = [cell for name, cell in zip(names, row, strict=True) if role_of(name) == "label"]
    return not (schema.rules.values == "class" and any(map(is_fraction, labels)))


def is_row_number(cell: str) -> bool:
    return cell in _ROW_NUMBERS


def _unnamed_aus(schema: Schema) -> Fault:
    rules = schema.rules
    return Fault(
        "unnamed_columns",
        f"A table has {len(rules.aus)} unnamed columns instead of {rules.columns}, so it is unclear"
        " which AU is which",
        f"Add a header line such as {','.join(rules.classes)}, or write all {rules.columns}"
        " columns, where column k is AU k.",
    )
