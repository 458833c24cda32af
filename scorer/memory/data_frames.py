"""Reads pandas or Polars data frames whose rows are numbered, by the rules of tables in files."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.layouts.cells import Parser, parsers_for, split_key
from scorer.layouts.grid import Grid
from scorer.layouts.header import Columns, lacks_columns, named_columns
from scorer.layouts.headings import role_of
from scorer.layouts.job import Rows, Wanted
from scorer.layouts.places import FRAME_BITS, frames_in, manifest_keys, row_keys
from scorer.layouts.table import BAD_FRAME, LAST_FRAME
from scorer.layouts.video_names import VideoNames
from scorer.memory.arrays import NEEDS_THRESHOLD
from scorer.memory.shapes import is_table
from scorer.names import as_id, id_in_cell, in_order
from scorer.problems import Fault, Findings, Unreadable, quoted

NO_ROWS = Fault(
    "missing_video",
    "The data frame has none of a video's rows",
    "Give the rows that manifest.to_frame() lists.",
)
NESTED = Fault(
    "wrong_columns",
    "A column holds arrays",
    "Give each target or class a column of its own, or pass a dictionary {video: array}.",
)


class Contents(NamedTuple):
    manifest: Manifest
    values: NDArray[Any]  # `Wanted.names` x rows
    warnings: Sequence[str] = ()
    suspicions: Sequence[str] = ()


def numbers_its_rows(given: Any, wanted: Wanted) -> bool:
    """Says whether one video's values are a data frame or series with frame numbers or times."""
    if not is_table(given) or not len(given):
        return False
    series = _series_in(given.head(1), has_videos=False)
    try:
        columns = _columns_in(series, wanted)
    except Unreadable:
        return any(role_of(str(column.name)) == "frame" for column in series)
    is_timed = columns.time is not None and wanted.rules.frame_seconds is not None
    return columns.frame is not None or columns.is_key or is_timed


def read_frames(frames: Mapping[Any, Any], wanted: Wanted, manifest: Manifest | None) -> Contents:
    """Matches rows by video and frame number. Without a manifest, they make one.

    `frames` holds each video's data frame under its id, or one of all videos under None.
    """
    names: list[str] = []
    blocks = []
    for video, frame in frames.items():
        try:
            own_names, rows = _rows_in(frame, video, wanted)
        except Unreadable as error:
            raise error.fault.refusal(error.detail, video) from None
        blocks.append((len(names), rows))
        names += own_names
    manifest = manifest or _manifest_for(names, blocks, wanted)
    numbers = np.array(list(map(VideoNames(manifest.videos).find, names)), np.int32)
    findings = Findings()
    grid = Grid(wanted, manifest.videos, manifest_keys(manifest), findings)
    for first_name, rows in blocks:
        grid.add(rows._replace(videos=numbers[first_name:].take(rows.videos)))
    for video in grid.report_gaps(set()):
        findings.add(NO_ROWS, video)
    codes = {problem.code for problem in findings.problems()}
    if NEEDS_THRESHOLD.code in codes and not wanted.is_truth:
        raise NEEDS_THRESHOLD.refusal()
    findings.refuse_if_any()
    unknown = [names[at] for at in np.flatnonzero(numbers < 0)]
    return Contents(manifest, grid.values, grid.warnings(unknown), grid.suspicions())


def _series_in(frame: Any, has_videos: bool) -> list[Any]:
    """Gives the columns, after the levels of a pandas index that say where a row belongs."""
    if not hasattr(frame, "columns"):
        frame = frame.to_frame("label")
    if not hasattr(frame, "reset_index"):
        return list(frame.get_columns())
    names = list(frame.index.names)
    has_video_column = any(role_of(str(name)) == "video" for name in [*frame.columns, *names])
    is_plain_index = type(frame.index).__name__ == "RangeIndex"
    if has_videos and not has_video_column and not is_plain_index and len(names) <= 2:
        names = ["video", "frame"][: len(names)]
    if levels := [at for at, name in enumerate(names) if name and name not in frame.columns]:
        frame = frame.rename_axis(names).reset_index(levels)
    return [column for _, column in frame.items()]


def _columns_in(series: list[Any], wanted: Wanted) -> Columns:
    headings = [str(column.name) for column in series]
    first_row = [str(_first_cell(column)) for column in series]
    return named_columns(headings, first_row, len(series), wanted, None)


def _first_cell(column: Any) -> Any:
    return column.head(1).to_list()[0]


def _rows_in(frame: Any, video: str | None, wanted: Wanted) -> tuple[list[str], Rows]:
    """Gives the distinct names of videos, and the rows with their places in that list."""
    if not len(frame):
        raise Unreadable(NO_ROWS, "it is empty")
    series = _series_in(frame, has_videos=video is None)
    columns = _columns_in(series, wanted)
    if columns.video is None and video is None:
        raise Unreadable(lacks_columns(wanted), "video")
    parsers = parsers_for(columns, wanted.rules)
    numbers = {at: _numbers(series[at], parser) for at, parser in parsers.items()}
    names: list[str] = []
    videos: NDArray[Any] = np.zeros(len(frame), np.int32)
    if columns.video is not None:
        names, videos = _distinct(series[columns.video])
    if columns.is_key and columns.video is not None:
        ids, frames = zip(*map(split_key, names), strict=True)
        numbers[columns.video] = np.array(frames)[videos]
        distinct, of_key = np.unique(ids, return_inverse=True)
        names, videos = distinct.tolist(), of_key[videos]
    if video is not None:
        names, videos = [video], np.zeros_like(videos)
    if columns.probabilities:
        chances = np.array([numbers[at] for at in columns.probabilities])
        values = {0: np.where(np.isfinite(chances.max(axis=0)), chances.argmax(axis=0), np.nan)}
    else:
        values = {target: numbers[at] for target, at in columns.values.items()}
    unread = {
        (target, int(row)): str(series[at].to_numpy()[row])
        for target, at in columns.values.items()
        if numbers[at].dtype.kind == "f"
        for row in np.flatnonzero(np.isnan(numbers[at]))[:20]
    }
    return names, Rows(
        path="data frame",
        lines=range(1, len(frame) + 1),
        videos=videos,
        frames=_frames(numbers, columns, wanted, len(frame)),
        targets=list(values),
        values=[_narrowed(column, wanted) for column in values.values()],
        unread=unread,
    )


def _narrowed(values: NDArray[Any], wanted: Wanted) -> NDArray[Any]:
    """Holds valid labels in one byte each, so that every later step has less to move."""
    kind = wanted.rules.kind
    return values.astype(kind.prediction_type) if kind.is_evidently_valid(values) else values


def _frames(
    numbers: dict[int, NDArray[Any]], columns: Columns, wanted: Wanted, rows: int
) -> NDArray[np.int32]:
    step, tolerance = wanted.rules.frame_seconds, 0.0
    if wanted.rules.unit == "video":
        return np.zeros(rows, np.int32)
    if columns.is_key and columns.video is not None:
        frames = numbers[columns.video]
    elif columns.frame is not None:
        frames = numbers[columns.frame]
    elif columns.time is not None and step:
        frames, tolerance = numbers[columns.time] / step, 0.25
    else:
        raise Unreadable(lacks_columns(wanted), "frame")
    is_usable = (frames >= 0) & (frames <= LAST_FRAME)
    if frames.dtype.kind == "f":
        is_usable &= np.abs(frames - np.rint(frames)) <= tolerance
        frames = np.rint(frames)
    if not is_usable.all():
        raise Unreadable(BAD_FRAME, f"row {is_usable.argmin() + 1}")
    return frames.astype(np.int32)


def _distinct(column: Any) -> tuple[list[str], NDArray[Any]]:
    """Gives a column's distinct cells as text, and which of them each row has."""
    if np.ndim(_first_cell(column)):
        raise Unreadable(NESTED, quoted(str(column.name)))
    if hasattr(column, "factorize"):
        places, cells = column.factorize(use_na_sentinel=False)
        return list(map(as_id, cells)), places
    import polars

    texts = column.cast(polars.String).fill_null("")
    cells = texts.unique(maintain_order=True)
    return cells.to_list(), texts.cast(polars.Enum(cells)).to_physical().to_numpy()


def _numbers(column: Any, parser: Parser) -> NDArray[Any]:
    if column.head(100).to_numpy().dtype.kind in "biuf":
        numbers: NDArray[Any] = column.to_numpy()
        if numbers.dtype.kind in "biuf":
            return numbers
    cells, places = _distinct(column)
    return np.array(list(map(parser, cells)), np.float64).take(places)


def _manifest_for(names: list[str], blocks: list[tuple[int, Rows]], wanted: Wanted) -> Manifest:
    ids = list(map(id_in_cell, names))
    videos = in_order(set(ids))
    if wanted.rules.unit == "video":
        return Manifest(wanted.rules, videos)
    place = {video: number for number, video in enumerate(videos)}
    numbers = np.array([place[video] for video in ids], np.int32)
    parts = [row_keys(numbers[at:][rows.videos], np.asarray(rows.frames)) for at, rows in blocks]
    keys = np.sort(np.concatenate(parts))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    counts = np.bincount(keys >> FRAME_BITS).tolist()
    return Manifest.numbered(wanted.rules, videos, counts, frames_in(keys))
