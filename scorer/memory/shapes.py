"""Brings one video's array, tensor, list or data frame to a table of numbers, rows x columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.fera.au_header import header_of
from scorer.layouts.fera.au_layout import check_names
from scorer.layouts.fera.au_track import lacks_mask
from scorer.layouts.fera.emotions import emotion_index
from scorer.layouts.header import named_columns
from scorer.layouts.headings import role_of
from scorer.layouts.job import Wanted
from scorer.problems import Fault, Unreadable
from scorer.reading.values import frame_number_in
from scorer.rules.rules import Rules


def is_table(given: Any) -> bool:
    """Says whether this is a pandas or Polars data frame, or a pandas series."""
    return hasattr(given, "columns") or hasattr(given, "reset_index")


def as_table(given: Any, rules: Rules, is_truth: bool) -> NDArray[Any]:
    """Gives a column for each target, all of FERA's columns, or one column of class numbers."""
    if hasattr(given, "columns") and rules.columns:
        given = _in_au_order(_in_frame_order(given), rules, is_truth)
    elif hasattr(given, "columns"):
        given = _in_named_order(given, Wanted(rules, is_truth))
    try:
        table = as_array(given)
    except ValueError as error:
        raise Unreadable(wrong_shape(rules), "its rows differ in length") from error
    as_given = table
    if table.ndim == 1 and len(rules.scored_columns) == 1:
        table = table[:, np.newaxis]
    if table.ndim != 2 or not len(table):
        raise _misshapen(as_given, rules)
    if rules.values == "class":
        table = _class_numbers(table, rules, is_truth)
    widths = rules.width, len(rules.scored_columns)
    if table.dtype.kind not in "biuf" or table.shape[1] not in widths:
        raise _misshapen(as_given, rules)
    if is_truth and table.shape[1] != rules.width:
        _require_masks(rules, rules.aus)
    return table


def _misshapen(array: NDArray[Any], rules: Rules) -> Unreadable:
    return Unreadable(wrong_shape(rules), f"shape {array.shape}, type {array.dtype}")


def as_array(given: Any) -> NDArray[Any]:
    if isinstance(given, list | tuple) and given and hasattr(given[0], "detach"):
        given = list(map(as_array, given))
    if hasattr(given, "detach"):  # a PyTorch tensor, perhaps with a gradient or on a GPU
        given = given.detach().cpu()
        given = (given.float() if given.element_size() == 2 else given).numpy()  # no bfloat16
    array = np.asarray(given)
    if array.dtype == object:  # a data frame of mixed types
        return np.array(array.tolist())
    return array


def wrong_shape(rules: Rules) -> Fault:
    count, order = len(rules.classes), ", ".join(rules.classes)
    if rules.unit == "frame":
        each, numbers = "for each frame", f"frames x {count}"
    else:
        each, numbers = "for each video", f"{count} for each video"
    if rules.values == "class":
        remedy = f"Give a word or a class number {each}, or probabilities as {numbers}"
    elif rules.columns:
        remedy = f"Give numbers as frames x {rules.columns}, or {numbers}"
    else:
        remedy = f"Give numbers as {numbers}"
    cause = "An array has the wrong shape or type"
    return Fault("wrong_columns", cause, f"{remedy} in the order {order}.")


def _class_numbers(table: NDArray[Any], rules: Rules, is_truth: bool) -> NDArray[Any]:
    if table.dtype.kind == "U" and table.shape[1] == 1:
        spellings, places = np.unique(table, return_inverse=True)
        numbers = np.array([_class_number(word, rules) for word in spellings.tolist()])
        return numbers[places].reshape(table.shape)
    if table.dtype.kind in "biuf" and table.shape[1] == len(rules.classes) and not is_truth:
        # A probability that is NaN gives a class that is NaN, which is then refused.
        answers = table.argmax(axis=1)[:, np.newaxis]
        is_finite = np.isfinite(np.take_along_axis(table, answers, axis=1))
        return answers if is_finite.all() else np.where(is_finite, answers, np.nan)
    return table


def _class_number(word: str, rules: Rules) -> int:
    """Reads a word. Where words and numbers are mixed, numpy has made text of the numbers."""
    if word.removeprefix("-").isdecimal() and len(word) < 9:
        return int(word)
    return emotion_index(word, rules)


def _in_frame_order(frame: Any) -> Any:
    """Sorts a data frame by any frame numbers. As in FERA's files, they may start anywhere."""
    columns = [getattr(frame, "index", None), *(frame[name] for name in frame.columns)]
    for column in columns:
        if role_of(str(getattr(column, "name", None))) == "frame":
            numbers = [frame_number_in(str(cell)) for cell in as_array(column).tolist()]
            order = np.argsort(numbers, kind="stable")
            return frame.iloc[order] if hasattr(frame, "iloc") else frame[order]
    return frame


def _in_named_order(frame: Any, wanted: Wanted) -> Any:
    """Lets a data frame's names decide which column is which, as a file's header does."""
    names, aus = list(map(str, frame.columns)), wanted.rules.aus
    if all(name.isdecimal() for name in names):
        numbers = list(map(int, names))
        if aus and set(numbers) >= set(aus) and 0 not in numbers:
            names = [f"AU{number}" for number in numbers]
        elif numbers == sorted(numbers):  # the numbers that pandas gives an array's columns
            return frame
    columns = named_columns(names, ["0" for _ in names], len(names), wanted, None)
    positions = columns.probabilities or [at for _, at in sorted(columns.values.items())]
    return np.column_stack([as_array(frame[frame.columns[at]]) for at in positions])


def _in_au_order(frame: Any, rules: Rules, is_truth: bool) -> Any:
    names = list(frame.columns)
    header = header_of(tuple(map(str, names)), rules) if names else None
    if not (header and header.aus):
        return frame
    check_names(header, rules)
    columns = {au: as_array(frame[names[at]]) for at, au in header.aus.items()}
    if is_truth:
        _require_masks(rules, tuple(columns))
    absent = np.zeros(len(frame), np.bool_)
    return np.column_stack([columns.get(au, absent) for au in range(1, rules.columns + 1)])


def _require_masks(rules: Rules, aus: tuple[int, ...]) -> None:
    for mask in rules.masks:
        if mask.when not in aus:
            remedy = (
                f"Give all {rules.columns} columns. Or score every frame, by passing"
                f" scorer.AuProtocol({list(rules.aus)}) as the track."
            )
            raise Unreadable(lacks_mask(mask)._replace(remedy=remedy))
