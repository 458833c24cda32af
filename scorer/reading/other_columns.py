"""Checks the columns that are not scored, since they can show that the others are misread."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.problems import Fault, quoted
from scorer.reading.blocks import Block
from scorer.reading.faults import TWO_ANSWERS
from scorer.reading.header.columns import Columns
from scorer.reading.origins import Origin
from scorer.reading.rows import labels_of, numbers_of
from scorer.reading.values import frame_number_in

OUT_OF_ORDER = Fault(
    "index_order",
    "An index or a time is out of order",
    "Sort the rows, with none left out or repeated. If the column holds frame numbers, name it"
    " frame; if it is no index, remove it.",
)
LATE_START = Fault(
    "index_order",
    "An index starts within the video, so it may hold frame numbers",
    "If the column holds frame numbers, name it frame. Otherwise remove it.",
)
ONLY_FRAMES = Fault(
    "empty_cell",
    "The first column looks like frame numbers, and the last column is empty",
    "Fill in the values. If the first column holds values, add a header that names it.",
)
LINES, ANSWERS, FIRST_VALUES = "lines", "answers", "first values"


class _Kept(NamedTuple):
    columns: Columns
    pieces: dict[Any, list[NDArray[Any]]]


class OtherColumns:
    """Collects the unscored columns block by block, and then checks each origin's as a whole."""

    def __init__(self) -> None:
        self._kept: dict[Origin, _Kept] = {}

    def add(self, block: Block) -> None:
        columns, cells = block.columns, block.cells
        order = *columns.counters, *columns.clocks, *columns.unknown_numbers
        numbers: dict[Any, NDArray[Any]] = {
            at: numbers_of(cells[at], frame_number_in) for at in order
        }
        if columns.rivals:
            (answers,) = columns.values.values()
            numbers |= {
                (ANSWERS, at): labels_of(cells[at], columns, 0) for at in (answers, *columns.rivals)
            }
        if columns.may_lack_values:
            numbers[FIRST_VALUES] = numbers_of(cells[min(columns.numbers)])
        if not numbers:
            return
        numbers[LINES], start = block.lines, 0
        for origin, count in zip(block.origins, block.counts, strict=True):
            pieces = self._kept.setdefault(origin, _Kept(columns, {})).pieces
            for key, column in numbers.items():
                pieces.setdefault(key, []).append(column[start : start + count])
            start += count

    def check(self, extents: Mapping[str, tuple[int, int]]) -> None:
        """Reports to the origins. `extents` has each video's first and last frame, if known."""
        indices = []
        for origin, (columns, pieces) in self._kept.items():
            if origin.faults:
                continue
            numbers = {key: np.concatenate(own).astype(np.float64) for key, own in pieces.items()}
            counters = [at for at in columns.unknown_numbers if _could_be_frames(numbers[at])]
            for at in (*columns.counters, *counters, *columns.clocks):
                if _check_order(origin, columns, at, numbers) and at not in columns.clocks:
                    indices.append((origin, int(numbers[at][0]), int(numbers[at][-1])))
            if columns.rivals:
                _check_rivals(origin, columns, numbers)
            if columns.may_lack_values and _rises_by_frames(numbers[FIRST_VALUES], columns):
                origin.report(ONLY_FRAMES, line=int(numbers[LINES][0]))
        # The slices of one long table go on counting where the one before stopped.
        continued = {last + 1 for _, _, last in indices}
        for origin, start, end in indices:
            first, last = extents.get(origin.video or "", (1, end - start + 1))
            if 1 < start <= last and start != first and start not in continued:
                origin.report(LATE_START, f"it runs from {start} to {end}")


def _could_be_frames(numbers: NDArray[Any]) -> bool:
    """Says whether these could be frame numbers in some order, with a few missing or repeated."""
    if len(numbers) < 3 or not (numbers == np.rint(numbers)).all():
        return False
    distinct = len(np.unique(numbers))
    return bool(
        distinct >= max(3, 0.9 * len(numbers) - 1) and np.ptp(numbers) <= 1.1 * len(numbers)
    )


def _check_order(
    origin: Origin, columns: Columns, at: int, numbers: dict[Any, NDArray[Any]]
) -> bool:
    column = numbers[at]
    steps = column[1:] - column[:-1]
    is_wrong = steps < 0 if at in columns.clocks else steps != 1
    if is_wrong.any():
        row = int(is_wrong.argmax()) + 1
        detail = f"{column[row]:.15g} follows {column[row - 1]:.15g}"
        if columns.is_named and columns.names[at]:
            detail += f" under {quoted(columns.names[at])}"
        origin.report(OUT_OF_ORDER, detail, int(numbers[LINES][row]))
        return False
    return bool(np.isfinite(column[0]))


def _rises_by_frames(values: NDArray[Any], columns: Columns) -> bool:
    rules = columns.schema.rules
    frames = values / (rules.frame_seconds or 1)
    if rules.unit == "video" or len(frames) < 2 or (len(frames) == 2 and rules.columns):
        return False
    return np.allclose(frames, np.rint(frames)) and bool((np.diff(frames) > 0).all())


def _check_rivals(origin: Origin, columns: Columns, numbers: dict[Any, NDArray[Any]]) -> None:
    """Refuses a column of valid answers that resembles the one that was read."""
    (read,) = columns.values.values()
    answers, kind = numbers[ANSWERS, read], columns.schema.rules.kind
    for at in columns.rivals:
        rival = numbers[ANSWERS, at]
        classes = np.unique(rival)
        if len(classes) < 2 or kind.invalid(classes, is_truth=False).any():
            continue
        by_chance = sum(np.mean(rival == one) * np.mean(answers == one) for one in classes)
        agrees = np.mean(rival == answers) > by_chance + 0.1 * (1 - by_chance)
        if agrees or len(classes) >= max(3, len(np.unique(answers))):
            origin.report(
                TWO_ANSWERS, f"{quoted(columns.names[read])} or {quoted(columns.names[at])}"
            )
            return
