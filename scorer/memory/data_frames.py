"""Reads one pandas or Polars data frame of all videos, by the rules of one table in a file."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.cells import Parser, parsers_for, split_key
from scorer.layouts.grid import Grid
from scorer.layouts.header import Columns, lacks_columns, named_columns
from scorer.layouts.headings import role_of
from scorer.layouts.job import Rows, Wanted
from scorer.layouts.places import FRAME_BITS, frames_in, manifest_keys, row_keys
from scorer.layouts.table import BAD_FRAME, LAST_FRAME
from scorer.layouts.video_names import VideoNames
from scorer.manifest import Manifest
from scorer.memory.arrays import NEEDS_THRESHOLD
from scorer.names import id_in_cell, in_order
from scorer.problems import Fault, Findings, Unreadable, counted, listed, quoted

NO_ROWS = Fault("missing_video", "A video has no rows in the data frame", "Give rows for them all.")
FROM_ZERO = Fault(
    "missing_frames", "The frames seem to count from 0", "Add 1: in this track they count from 1."
)


class FrameContents(NamedTuple):
    manifest: Manifest
    values: NDArray[Any]  # `Wanted.names` x rows
    warnings: list[str]


def read_frame(frame: Any, wanted: Wanted, manifest: Manifest | None) -> FrameContents:
    """Matches rows by video and frame number. Without a manifest, they make one."""
    try:
        names, rows = _rows_in(_with_index_as_columns(frame), wanted)
    except Unreadable as error:
        raise error.fault.refusal(error.detail) from None
    manifest = manifest or _manifest_for(names, rows, wanted)
    numbers = np.array(list(map(VideoNames(manifest.videos).find, names)), np.int32)
    rows, findings = rows._replace(videos=numbers[rows.videos]), Findings()
    grid = Grid(wanted, manifest.videos, manifest_keys(manifest), findings)
    grid.add(rows)
    for video in grid.report_gaps(set()):
        findings.add(NO_ROWS, video)
    is_from_zero = manifest.frames and not manifest.runs and not np.all(rows.frames)
    codes = {problem.code for problem in findings.problems()}
    if is_from_zero and FROM_ZERO.code in codes:
        raise FROM_ZERO.refusal()
    if NEEDS_THRESHOLD.code in codes and not wanted.is_truth:
        raise NEEDS_THRESHOLD.refusal()
    findings.refuse_if_any()
    warnings = []
    if grid.further_frames:
        warnings.append(f"Ignored: {counted(grid.further_frames, 'further frame')}.")
    if unknown := [quoted(names[at]) for at in np.flatnonzero(numbers < 0)]:
        warnings.append(f"Ignored, since the manifest lacks them: {listed(unknown, 3)}.")
    return FrameContents(manifest, grid.values, warnings)


def _with_index_as_columns(frame: Any) -> Any:
    """Makes columns of a pandas index that has names, or that alone can tell the videos."""
    if not hasattr(frame, "columns"):
        frame = frame.to_frame("label")
    if not hasattr(frame, "reset_index"):
        return frame
    names = list(frame.index.names)
    if not any(role_of(str(name)) == "video" for name in [*frame.columns, *names] if name):
        if len(names) > 2 or type(frame.index).__name__ == "RangeIndex":
            return frame
        names = ["video", "frame"][: len(names)]
    levels = [at for at, name in enumerate(names) if name and name not in frame.columns]
    return frame.rename_axis(names).reset_index(levels) if levels else frame


def _rows_in(frame: Any, wanted: Wanted) -> tuple[list[str], Rows]:
    """Gives the distinct names of videos, and the rows with their places in that list."""
    if not len(frame):
        raise Unreadable(NO_ROWS, "it is empty")
    is_pandas = hasattr(frame, "iloc")
    series = [column for _, column in frame.items()] if is_pandas else frame.get_columns()
    headings = [str(column.name) for column in series]
    first = [str(column.head(1).to_list()[0]) for column in series]
    columns = named_columns(headings, first, len(series), wanted, None)
    if columns.video is None:
        raise Unreadable(lacks_columns(wanted), "video")
    parsers = parsers_for(columns, wanted.rules)
    numbers = {at: _numbers(series[at], parser) for at, parser in parsers.items()}
    names, videos = _distinct(series[columns.video])
    if columns.is_key:
        ids, frames = zip(*map(split_key, names), strict=True)
        numbers[columns.video] = np.array(frames)[videos]
        distinct, of_key = np.unique(ids, return_inverse=True)
        names, videos = distinct.tolist(), of_key[videos]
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
    lines, frames_ = range(1, len(frame) + 1), _frames(numbers, columns, wanted, len(frame))
    rows = Rows("data frame", lines, videos, frames_, list(values), list(values.values()), unread)
    return names, rows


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
    if hasattr(column, "factorize"):
        places, cells = column.factorize(use_na_sentinel=False)
        return list(map(str, cells)), places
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


def _manifest_for(names: list[str], rows: Rows, wanted: Wanted) -> Manifest:
    ids = list(map(id_in_cell, names))
    videos = in_order(set(ids))
    if wanted.rules.unit == "video" or rows.frames is None:
        return Manifest(wanted.rules, videos)
    place = {video: number for number, video in enumerate(videos)}
    numbers = np.array([place[video] for video in ids], np.int32)
    keys = np.sort(row_keys(numbers[rows.videos], rows.frames))
    keys = keys[np.diff(keys, prepend=-1) > 0]
    counts = np.bincount(keys >> FRAME_BITS).tolist()
    return Manifest.numbered(wanted.rules, videos, counts, frames_in(keys))
