"""Plain tables of per-frame numbers: any column of numbers is a channel."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import scorer
from baseline.arrays import Floats
from baseline.channels import Channels
from baseline.errors import BaselineError
from baseline.tools.table import Table, is_number, read_rows

# The keys of the columns that are not channels.
_VIDEO = re.compile(r"(video|clip|file|input)(id|name)?")
_FRAME = re.compile(r"frame(s|no|nr|num|number|id|idx|index)?")
_OTHER = re.compile(r"time(stamp)?(s|ms)?|unnamed\d+|index|")
_DELIMITERS = "\t;,| "
# A blank line or a comment, which a spreadsheet's #DIV/0! is not.
_NO_CONTENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]?([,;|\s]|$))|sep=|[\s,;|\"]*$)")


def read_plain_file(path: Path) -> Channels:
    """Read one video's table: text with or without a header, or a .npy of frames x channels."""
    if path.suffix.lower() == ".npy":
        return _read_array(path)
    table = _read(path)
    names = table.texts(key) if (key := _key(table, _VIDEO)) else []
    videos = {name for name in names if not scorer.is_image_file(name)}
    if len(videos) > 1:
        raise BaselineError(
            f"{path} holds {len(videos)} videos. Give a table of several videos itself as "
            "--channels, not its folder."
        )
    return _channels(table)


def read_plain_table(path: Path) -> dict[str, Channels]:
    """Read one table of all videos, which has a column called video."""
    table = _read(path)
    if not (key := _key(table, _VIDEO)):
        raise BaselineError(
            f"{path} has no column called video. Add it, or give --channels a folder with a file "
            "for each video."
        )
    rows: dict[str, list[tuple[int, list[str]]]] = {}
    for place, name in enumerate(table.texts(key)):
        if not scorer.words(name):
            raise table.fault(place, "the video is missing")
        video = Path(name).stem if scorer.is_media_file(name) else name
        rows.setdefault(video, []).append(table.rows[place])
    # A video may lack its frame 0, so the whole table tells where the counting starts.
    frame_key = _key(table, _FRAME)
    first = 0 if frame_key and (table.numbers(frame_key) == 0).any() else 1
    return {video: _channels(replace(table, rows=own), first) for video, own in rows.items()}


def _read(path: Path) -> Table:
    table = read_rows(path, _find_start, _keys, keep_empty_rows=True)
    # Without frame numbers, a row of empty cells between others is a frame without a face.
    filled = np.array([any(map(str.strip, cells)) for _, cells in table.rows], bool)
    if not (_key(table, _FRAME) or _key(table, _VIDEO)) and filled.any():
        first, last = np.flatnonzero(filled)[[0, -1]]
        filled[first:last] = True
    table = table.where(filled)
    if not table.rows:
        raise BaselineError(f"{path} has no rows of numbers. Give it one for each frame.")
    return replace(table, keys=[key if _is_used(table, key) else "" for key in table.keys])


def _is_used(table: Table, key: str) -> bool:
    """Tell the columns of keys and of numbers from those of mere text."""
    return _is_key(key) or any(map(is_number, table.texts(key)))


def _is_key(key: str) -> bool:
    return bool(_VIDEO.fullmatch(key) or _FRAME.fullmatch(key))


def _find_start(path: Path, lines: Sequence[str]) -> tuple[int, str, bool]:
    """Find the first line of the table, its delimiter, and whether it is a header."""
    content = [number for number, line in enumerate(lines) if not _NO_CONTENT.match(line)]
    if not content:
        raise BaselineError(f"{path} is empty. Give it a row of numbers for each frame.")
    middle = lines[content[len(content) // 2]].strip()
    delimiter = next((mark for mark in _DELIMITERS if mark in middle), ",")

    def cells(number: int) -> list[str]:
        split = lines[number].split(None if delimiter == " " else delimiter)
        return [text for cell in split if (text := cell.strip(' "\xa0\r\n'))]

    numeric = [number for number in content if any(map(is_number, cells(number)))]
    first = numeric[0] if numeric else content[-1] + 1
    above = [number for number in content if number < first]
    # A title has one cell, where a header has as many as the rows.
    if above and (len(cells(above[-1])) > 1 or not numeric or len(cells(first)) == 1):
        return above[-1], delimiter, True
    # Numbers can be names too: pandas calls columns 0, 1, 2, perhaps after video and frame.
    names = cells(first)
    words = [name for name in names if not is_number(name)]
    counts = names[len(words) :] == list(map(str, range(len(names) - len(words))))
    named = any(_is_key(word.lower()) for word in words)
    return first, delimiter, named or (counts and len(names) > 1)


def _keys(header: list[str]) -> list[str]:
    """Keep the names of channels as they are, and drop columns of times and row numbers."""
    keys = []
    for name in header:
        plain = re.sub(r"[\W_]", "", name).lower()
        if _is_key(plain):
            keys.append(plain)
        else:
            keys.append("" if _OTHER.fullmatch(plain) else name.casefold())
    return keys


def _key(table: Table, pattern: re.Pattern[str]) -> str:
    return next(filter(pattern.fullmatch, table.keys), "")


def _channels(table: Table, first_frame: int = 1) -> Channels:
    frames = np.arange(len(table.rows))
    if key := _key(table, _FRAME):
        frames = table.frame_numbers(table.numbers(key), first_frame)
        order = np.argsort(frames, kind="stable")
        if len(twice := np.flatnonzero(np.diff(frames[order]) == 0)):
            raise table.fault(int(order[twice[0] + 1]), "this frame already has a row")
    names = [key for key in table.keys if key and not _is_key(key)]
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
