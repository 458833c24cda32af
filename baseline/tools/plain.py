"""Plain tables of per-frame numbers: any column of numbers is a channel."""

from dataclasses import replace
from pathlib import Path

import numpy as np

import scorer
from baseline.arrays import Floats
from baseline.channels import Channels
from baseline.errors import BaselineError
from baseline.tools.table import Table, sheet_of, table_of

# The keys of the columns that are not channels. No channel's key has a capital.
_VIDEO, _FRAME = "Video", "Frame"
_NO_CHANNELS = ("video", "frame", "time", "index", "subject")


def read_plain_file(path: Path) -> Channels:
    """Read one video's table: text with or without a header, or a .npy of frames x channels."""
    if path.suffix.lower() == ".npy":
        return _read_array(path)
    table = _read(path)
    videos = {name for name in table.texts(_VIDEO) if not scorer.is_image_file(name)}
    if len(videos) > 1:
        raise BaselineError(
            f"{path} holds {len(videos)} videos. Give a table of several videos itself as "
            "--channels, not its folder."
        )
    return _channels(table)


def read_plain_table(path: Path) -> dict[str, Channels]:
    """Read one table of all videos, which has a column called video."""
    table = _read(path)
    if _VIDEO not in table.keys:
        raise BaselineError(
            f"{path} has no column called video. Add it, or give --channels a folder with a file "
            "for each video."
        )
    rows: dict[str, list[tuple[int, list[str]]]] = {}
    for place, name in enumerate(table.texts(_VIDEO)):
        if not scorer.words(name):
            raise table.fault(place, "the video is missing")
        video = Path(name).stem if scorer.is_media_file(name) else name
        rows.setdefault(video, []).append(table.rows[place])
    # A video may lack its frame 0, so the whole table tells where the counting starts.
    first = 0 if (table.numbers(_FRAME) == 0).any() else 1
    return {video: _channels(replace(table, rows=own), first) for video, own in rows.items()}


def _read(path: Path) -> Table:
    sheet = sheet_of(path)
    if not (sheet.headings or sheet.rows):
        raise BaselineError(f"{path} is empty. Give it a row of numbers for each frame.")
    if not sheet.headings:
        sheet = sheet._replace(headings=list(map(str, range(len(sheet.rows[0][1])))))
    table = table_of(path, sheet, _keys(sheet))
    # Without frame numbers, a row of empty cells between others is a frame without a face.
    if {_VIDEO, _FRAME} & set(table.keys):
        table = table.where(any(cells) for _, cells in table.rows)
    if not table.rows:
        raise BaselineError(f"{path} has no rows of numbers. Give it one for each frame.")
    return table


def _keys(sheet: scorer.Sheet) -> list[str]:
    """Keep the names of channels, and drop the columns of times, subjects and row numbers."""
    keys = [
        "" if scorer.role_of(name) in _NO_CHANNELS else name.casefold() for name in sheet.headings
    ]
    inputs = [at for at, key in enumerate(keys) if key == "input"]  # py-feat's word for the video
    for at in (sheet.columns("video") or inputs)[:1]:
        keys[at] = _VIDEO
    for at in sheet.columns("frame")[:1]:
        keys[at] = _FRAME
    return keys


def _channels(table: Table, first_frame: int = 1) -> Channels:
    frames = np.arange(len(table.rows))
    if _FRAME in table.keys:
        frames = table.frame_numbers(table.numbers(_FRAME), first_frame)
        order = np.argsort(frames, kind="stable")
        if len(twice := np.flatnonzero(np.diff(frames[order]) == 0)):
            raise table.fault(int(order[twice[0] + 1]), "this frame already has a row")
    names = [key for key in table.keys if key not in (_VIDEO, _FRAME) and table.has_numbers(key)]
    return _of_columns({name: table.numbers(name) for name in names}, frames)


def _read_array(path: Path) -> Channels:
    try:
        array = np.load(path).astype(float)
    except (AttributeError, EOFError, ValueError):
        array = np.empty(0)
    if array.ndim != 2 or not array.size:
        raise BaselineError(f"{path} is no array of frames x channels. Write it with numpy.save.")
    return _of_columns({str(n): values for n, values in enumerate(array.T)}, np.arange(len(array)))


def _of_columns(columns: dict[str, Floats], frames: np.ndarray) -> Channels:
    """Sort the rows by frame. A row without any number is a frame without a face."""
    order = np.argsort(frames)
    series = {name: values[order] for name, values in columns.items() if np.isfinite(values).any()}
    has_face = np.zeros(len(frames), bool)
    for values in series.values():
        has_face |= np.isfinite(values)
    return Channels(series, frames[order], has_face)
