"""Turns a block of columns into rows of video, frame and values."""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.limits import LAST_FRAME
from scorer.problems import MOST_FAULTS, Fault, quoted
from scorer.reading import faults
from scorer.reading.blocks import KEY_FRAMES, Block, Column, Words, count_from, narrowed, split_key
from scorer.reading.header.columns import Columns
from scorer.reading.ids import UNKNOWN, VideoIds, id_of
from scorer.reading.origins import Origin
from scorer.reading.values import NUMBER, frame_number_in, number_in

_TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")
TOTAL_ROW = Fault(
    "bad_video_id", "The last row seems to sum up the others", "Delete the row of totals."
)
BAD_FRAME = Fault(
    "bad_frame",
    "A frame number is unusable",
    "Give each row a whole frame number, in a column named frame or as in video45/00001.jpg.",
)
OTHER_VIDEO = Fault(
    "conflicting_names",
    "A file's name and one of its rows point to different videos",
    "Correct the row, or give a table of several videos a name such as predictions.csv.",
)
TWO_VIDEOS_AS_ONE = Fault(
    "conflicting_names",
    "Rows of different subjects or folders name the same video",
    "Keep only the rows of the videos in the manifest, and name each in one way.",
)


@dataclass(eq=False)
class Rows:
    """Rows in any order. A video is its number in `VideoIds`, or `UNKNOWN`."""

    columns: Columns
    origins: Sequence[Origin]
    counts: Sequence[int]
    lines: NDArray[np.int32]
    videos: NDArray[np.int32]
    frames: NDArray[np.int32]  # their numbers, or else their places in the video, from 0
    is_numbered: bool
    targets: list[int]  # which of `Schema.names` each of `values` is
    values: NDArray[Any]  # targets x rows, with NaN for what could not be read
    given: dict[int, Column]  # by place in `targets`, the cells of the columns that have a NaN
    numbered_classes: list[int]  # those of `targets` that give a class as a number
    probabilities: NDArray[Any] | None  # classes x rows

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(self.counts))

    def origin(self, row: int) -> tuple[Origin, int]:
        """Gives the origin and the line that a row comes from."""
        return self.origins[bisect_right(self._ends, row)], int(self.lines[row])

    def fault_in(self, at: int, row: int) -> tuple[Fault, str]:
        """Describes an invalid value."""
        schema, text = self.columns.schema, text_of(self.given.get(at, self.values[at]), row)
        if not self.columns.values and text != "nan":
            return faults.NO_LIKELIEST, f"several classes have {text}"
        target = self.targets[at]
        return faults.bad_cell(schema.names[target], text, schema.by_column[target])


def text_of(column: Column, row: int) -> str:
    return column.words[column.of_row[row]] if isinstance(column, Words) else f"{column[row]:.15g}"


def numbers_of(column: Column, parse: Callable[[str], float] = number_in) -> NDArray[Any]:
    if not isinstance(column, Words):
        return column
    return np.array(list(map(parse, column.words)), np.float64).take(column.of_row)


def labels_of(column: Column, columns: Columns, target: int) -> NDArray[Any]:
    """Reads a column of values. A class becomes its index, or NaN if there is no such class."""
    schema = columns.schema.by_column[target]
    rules = schema.rules
    if not columns.schema.is_class(target):
        return numbers_of(column)
    indices: dict[float, float] = {} if columns.needs_words else dict(rules.class_numbers.items())
    if schema.is_truth and rules.missing is not None:
        indices[rules.missing] = rules.missing

    def index_in(word: str) -> float:
        if (index := rules.index_of(word)) is not None:
            return index
        return indices.get(number_in(word), math.nan) if NUMBER.fullmatch(word) else math.nan

    if isinstance(column, Words):
        return numbers_of(column, index_in)
    if not (rules.numbered_from or rules.has_numerals or columns.needs_words):
        return column
    distinct, of_row = np.unique(column, return_inverse=True)
    return np.array([index_in(f"{number:.15g}") for number in distinct], np.float64)[of_row]


def rows_of(block: Block, ids: VideoIds) -> Rows:
    """Reads a block. Faults in the ids and frames are reported to its origins."""
    columns, count = block.columns, len(block.lines)
    if columns.is_key and KEY_FRAMES not in block.cells:
        _split_keys(block)
    cells = [numbers_of(block.cells[at]) for at in columns.probabilities]
    chances = np.array(cells) if cells else None
    targets, values, given = _values(block, chances)
    is_numbered = columns.is_key or columns.frame is not None
    numbered = [
        target
        for target, at in columns.values.items()
        if columns.schema.is_class(target) and _has_numbers(block.cells[at])
    ]
    videos = frames = np.zeros(count, np.int32)
    rows = Rows(
        columns, block.origins, block.counts, block.lines,
        videos, frames, is_numbered, targets, values, given, numbered, chances,
    )  # fmt: skip
    has_own_ids = bool(columns.ids) and not block.origins[0].is_video_certain
    rows.videos = (
        _videos_in_cells(block, ids) if has_own_ids else _videos_of_origins(block, rows, ids)
    )
    if is_numbered:
        _number_frames(block, rows)
    elif not has_own_ids:
        starts = []
        for origin, own in zip(block.origins, block.counts, strict=True):
            starts.append(origin.rows_in_order or 0)
            origin.rows_in_order = starts[-1] + own
        rows.frames = count_from(starts, block.counts)
    return rows


def _has_numbers(column: Column) -> bool:
    return not isinstance(column, Words) or any(map(NUMBER.fullmatch, column.words))


def _split_keys(block: Block) -> None:
    keys = _text_column(block, block.columns.ids[0])
    videos, frames = zip(*map(split_key, keys.words), strict=True)
    distinct = {video: number for number, video in enumerate(dict.fromkeys(videos))}
    of_key = np.array([distinct[video] for video in videos])
    block.cells[block.columns.ids[0]] = Words(list(distinct), of_key[keys.of_row])
    block.cells[KEY_FRAMES] = np.array(frames)[keys.of_row]


def _text_column(block: Block, at: int) -> Words:
    column = block.cells[at]
    assert isinstance(column, Words)
    return column


def _values(
    block: Block, chances: NDArray[Any] | None
) -> tuple[list[int], NDArray[Any], dict[int, Column]]:
    columns = block.columns
    if chances is not None and not columns.values:
        highest = chances.max(axis=0)
        ties = np.count_nonzero(chances == highest, axis=0)
        # Two rounded probabilities often tie, and the first class then wins, as in argmax.
        is_unclear = (ties == len(chances)) & ((ties > 2) | (highest == 0))
        if columns.schema.is_truth:
            is_unclear = ties > 1
        is_unread = np.isnan(highest) | (highest == np.inf)
        classes = np.where(is_unclear | is_unread, np.nan, chances.argmax(axis=0))
        return [0], classes[np.newaxis], {0: np.where(is_unread, np.nan, highest)}
    targets = sorted(columns.values)
    cells = [block.cells[columns.values[target]] for target in targets]
    if columns.schema.rules.has_free_answers:
        return targets, np.array(cells), {}
    labels = [labels_of(cell, columns, at) for cell, at in zip(cells, targets, strict=True)]
    given = {
        at: column
        for at, (column, read) in enumerate(zip(cells, labels, strict=True))
        if column is not read and np.isnan(read).any()
    }
    return targets, narrowed(np.array(labels)), given


def _combined(first: Words, second: Words) -> tuple[list[str], list[str], NDArray[Any]]:
    """Gives the distinct pairs of words in two columns, as two lists, and each row's pair."""
    size = len(second.words)
    codes, of_row = np.unique(
        first.of_row.astype(np.int64) * size + second.of_row, return_inverse=True
    )
    firsts, seconds = np.array(first.words, object), np.array(second.words, object)
    return firsts[codes // size].tolist(), seconds[codes % size].tolist(), of_row


def _id_column(block: Block) -> Words:
    names, *others = (_text_column(block, at) for at in block.columns.ids)
    for other in others:
        lefts, rights, of_row = _combined(names, other)
        pairs = zip(lefts, rights, strict=True)
        names = Words([f"{id_of(left)}_{id_of(right)}" for left, right in pairs], of_row)
    return names


def _videos_in_cells(block: Block, ids: VideoIds) -> NDArray[np.int32]:
    names, subject = _id_column(block), block.columns.subject
    has_events = block.columns.schema.rules.has_events
    if subject is not None and (ids.is_open or has_events or UNKNOWN in map(ids.find, names.words)):
        distinct, subjects, of_row = _combined(names, _text_column(block, subject))
    else:
        distinct, subjects, of_row = list(names.words), [""] * len(names.words), names.of_row
    numbers = ids.numbers(distinct, subjects)
    if has_events:  # other tracks refuse a video's second row anyway
        for both in ids.taken_for_one[:MOST_FAULTS]:
            block.origins[0].report(TWO_VIDEOS_AS_ONE, " and ".join(map(quoted, both)))
    ids.taken_for_one.clear()
    videos = np.array(numbers, np.int32).take(of_row)
    last = text_of(names, -1)
    if ids.is_open and last.casefold() in _TOTALS and np.count_nonzero(videos == videos[-1]) == 1:
        block.origins[-1].report(TOTAL_ROW, quoted(last), int(block.lines[-1]))
    start = 0
    for origin, count in zip(block.origins, block.counts, strict=True):
        origin.video = None
        origin.is_used = origin.is_used or bool(videos[start : start + count].max() != UNKNOWN)
        start += count
    return videos


def _videos_of_origins(block: Block, rows: Rows, ids: VideoIds) -> NDArray[np.int32]:
    """Gives the videos that the origins are named after, and refuses rows that name others."""
    for origin in block.origins:
        origin.is_used = True
    numbers = [ids.number(origin.video or "") for origin in block.origins]
    videos = np.array(numbers, np.int32).repeat(block.counts)
    if block.columns.ids:
        names = _id_column(block)
        named = np.array(list(map(ids.find, names.words)), np.int32).take(names.of_row)
        is_other = named != videos
        if block.columns.is_named:  # a column may give one video a name of its own
            firsts = np.cumsum(block.counts) - block.counts
            is_like_first = names.of_row == names.of_row[firsts].repeat(block.counts)
            is_other &= (named != UNKNOWN) | ~is_like_first
        for row in np.flatnonzero(is_other)[:MOST_FAULTS].tolist():
            origin, line = rows.origin(row)
            name = text_of(names, row)
            if list(block.columns.names) == ["video", "label"] and not block.columns.is_named:
                words = f"{name} {text_of(block.cells[1], row)}"
                origin.report(faults.several_words(origin.schema), quoted(words), line)
            else:
                origin.report(OTHER_VIDEO, f"it names {quoted(name)}", line)
        videos[is_other] = UNKNOWN
    return videos


def _number_frames(block: Block, rows: Rows) -> None:
    columns, step = block.columns, block.columns.schema.rules.frame_seconds
    column = block.cells[KEY_FRAMES if columns.frame is None else columns.frame]
    numbers = numbers_of(column, number_in if columns.is_timed else frame_number_in)
    is_whole = numbers.dtype.kind != "f" and not columns.is_timed
    if is_whole and numbers.min() >= 0 and numbers.max() <= LAST_FRAME:
        rows.frames = numbers.astype(np.int32, copy=False)
        return
    fault, tolerance, numbers = BAD_FRAME, 0.0, numbers.astype(np.float64)
    if columns.is_timed and step:
        remedy = f"Give each row a timestamp in seconds, as a multiple of {step}."
        fault, tolerance, numbers = BAD_FRAME._replace(remedy=remedy), 0.25, numbers / step
    whole = np.rint(np.clip(numbers, 0, LAST_FRAME))
    is_bad = ~(np.abs(numbers - whole) <= tolerance)
    for row in np.flatnonzero(is_bad)[:MOST_FAULTS].tolist():
        origin, line = rows.origin(row)
        shown = column if columns.frame is not None else block.cells[columns.ids[0]]
        origin.report(fault, f"it is {quoted(text_of(shown, row))}", line)
    rows.frames = np.where(is_bad, 0, whole).astype(np.int32)
    rows.videos = np.where(is_bad, UNKNOWN, rows.videos).astype(np.int32)
