"""Finds the place of a row among those that are asked for, from its video and frame number."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest

FRAME_BITS = 32
# Runs of consecutive frames are copied whole if they are this long on average.
LONG_RUN = 200


class Move(NamedTuple):
    """Some rows of a block, and where they belong."""

    rows: slice | NDArray[np.intp]
    places: slice | NDArray[np.intp]


class Placing(NamedTuple):
    moves: list[Move]
    further: NDArray[np.intp] = np.empty(0, np.intp)  # rows for frames that are not asked for
    repeated: NDArray[np.intp] = np.empty(0, np.intp)  # rows for a place taken in the same move


def row_keys(videos: NDArray[Any], frames: NDArray[Any]) -> NDArray[np.int64]:
    """Returns one number for each row, which sorts by video and then by frame."""
    keys = videos.astype(np.int64)
    keys <<= FRAME_BITS
    keys |= frames
    return keys


def manifest_keys(manifest: Manifest) -> NDArray[np.int64]:
    """Returns the keys of the rows that a manifest asks for."""
    videos = np.arange(len(manifest.videos), dtype=np.int32)
    if manifest.frames is None:
        return row_keys(videos, np.zeros_like(videos))
    return row_keys(videos.repeat(manifest.frames), manifest.frame_numbers)


def frames_in(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.asarray(keys & (2**FRAME_BITS - 1))


class Places:
    """The rows that are asked for, as their keys in rising order."""

    def __init__(self, keys: NDArray[np.int64], videos: int) -> None:
        self.keys = keys
        # Where each video starts, then the total.
        self.bounds = keys.searchsorted(np.arange(videos + 1, dtype=np.int64) << FRAME_BITS)

    def find(self, videos: NDArray[np.int32], frames: NDArray[np.int32]) -> Placing:
        """Places a block of rows. Those of a negative video are passed over."""
        keys = row_keys(videos, frames)
        moves = self._whole_runs(keys)
        return Placing(moves) if moves else self._one_by_one(keys, videos)

    def _whole_runs(self, keys: NDArray[np.int64]) -> list[Move] | None:
        breaks = (keys[1:] - keys[:-1] != 1).nonzero()[0] + 1
        if LONG_RUN * len(breaks) > len(keys):
            return None
        moves, edges = [], [0, *breaks.tolist(), len(keys)]
        for first, end in pairwise(edges):
            start = int(self.keys.searchsorted(keys[first]))
            stop = start + end - first
            if stop > len(self.keys) or self.keys[stop - 1] != keys[end - 1]:
                return None
            moves.append(Move(slice(first, end), slice(start, stop)))
        return moves

    def _one_by_one(self, keys: NDArray[np.int64], videos: NDArray[np.int32]) -> Placing:
        last = len(self.keys) - 1
        # Most videos are coded without gaps, so a row's place follows from its first frame.
        firsts = self.bounds.clip(max=last)
        places = (keys + (firsts - self.keys[firsts])[videos]).clip(0, last)
        is_asked = self.keys[places] == keys
        elsewhere = np.flatnonzero(~is_asked)
        places[elsewhere] = self.keys.searchsorted(keys[elsewhere]).clip(max=last)
        is_asked[elsewhere] = self.keys[places[elsewhere]] == keys[elsewhere]

        rows = np.flatnonzero(is_asked)
        places = places[rows]
        repeated = np.empty(0, np.intp)
        if not np.diff(np.sort(places)).all():
            repeated = np.delete(rows, np.unique(places, return_index=True)[1])
        return Placing([Move(rows, places)], np.flatnonzero(~is_asked & (videos >= 0)), repeated)
