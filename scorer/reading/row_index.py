"""Finds each row's position among those that a manifest asks for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

FRAME_BITS = 32
NOT_ASKED = -1
# Runs of consecutive frames are copied whole if they are this long on average.
LONG_RUN = 20


class RowCopy(NamedTuple):
    """Which rows of a block to copy, and to which positions in the grid."""

    rows: slice | NDArray[np.intp]
    places: slice | NDArray[np.intp]


def row_keys(videos: NDArray[Any], frames: NDArray[Any]) -> NDArray[np.int64]:
    """Returns one number for each row, which sorts by video and then by frame."""
    keys: NDArray[np.int64] = (videos.astype(np.int64) << FRAME_BITS) | frames
    return keys


def run_starts(videos: NDArray[np.int32], frames: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Marks the rows that do not go on from the row before, and one more after the last."""
    is_start = np.ones(len(videos) + 1, np.bool_)
    np.not_equal(videos[1:], videos[:-1], out=is_start[1:-1])
    is_start[1:-1] |= frames[1:] - frames[:-1] != 1
    return is_start


class RowIndex:
    """Maps a video and a frame to a position in the grid.

    `runs` is the manifest's `run_table`. Without it, each video's frames count from `first`.
    """

    def __init__(self, bounds: Sequence[int], runs: NDArray[np.int64] | None, first: int) -> None:
        self._keys = None
        if runs is None:
            lengths = np.diff(bounds)
            firsts = np.full(len(lengths), first)
        else:
            videos, firsts, lasts = runs
            lengths = lasts - firsts + 1
            if len(firsts) >= len(bounds):
                self._videos, self._keys = videos, row_keys(videos, firsts)
        # A last run of no frames takes the rows of unknown videos.
        self._firsts = np.append(firsts, 0).astype(np.int32)
        self._lengths = np.append(lengths, 0).astype(np.uint32)
        self._starts = np.append(0, lengths.cumsum())

    def find(self, videos: NDArray[np.int32], frames: NDArray[np.int32]) -> NDArray[np.intp]:
        """Gives each row's place, or `NOT_ASKED`."""
        runs = videos.astype(np.intp)
        if self._keys is not None:
            runs = self._keys.searchsorted(row_keys(videos, frames), "right") - 1
            runs[self._videos[runs] != videos] = -1
        steps = frames - self._firsts.take(runs)
        places: NDArray[np.intp] = self._starts.take(runs) + steps
        # Viewed as unsigned, a negative step is larger than any length.
        places[steps.view(np.uint32) >= self._lengths.take(runs)] = NOT_ASKED
        return places

    def copies(self, videos: NDArray[np.int32], frames: NDArray[np.int32]) -> list[RowCopy]:
        """Says where to copy a block's rows. Those that are not asked for are left out."""
        is_start = run_starts(videos, frames)
        if LONG_RUN * (np.count_nonzero(is_start) - 2) < len(videos):
            edges = np.flatnonzero(is_start)
            ends = np.concatenate([edges[:-1], edges[1:] - 1])
            firsts, lasts = self.find(videos[ends], frames[ends]).reshape(2, -1)
            if firsts.min() != NOT_ASKED and (lasts - firsts + 1 == np.diff(edges)).all():
                # Videos that come in the manifest's order make one copy.
                is_apart = np.append(firsts[1:] != lasts[:-1] + 1, True)
                rows, places = edges[1:][is_apart].tolist(), (lasts[is_apart] + 1).tolist()
                return [
                    RowCopy(slice(start, end), slice(place - (end - start), place))
                    for start, end, place in zip([0, *rows], rows, places, strict=False)
                ]
        found = self.find(videos, frames)
        if found.min() != NOT_ASKED:
            return [RowCopy(slice(0, len(found)), found)]
        asked = np.flatnonzero(found != NOT_ASKED)
        return [RowCopy(asked, found[asked])]
