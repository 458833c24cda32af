"""Holds events as columns, and pairs predicted ones with true ones by their overlap."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

NO_CLASS = -1
# A video's cell is the bytes of its events, each as three numbers: onset, offset and class.
NUMBER = np.dtype("<i4")
EVENT_BYTES = 3 * NUMBER.itemsize
_CLASS_BITS = 9
_FRAME_BITS = 32  # enough for the sum of two frame numbers


class EventTable(NamedTuple):
    """The events of all videos, as columns. Both ends are frames of the event."""

    videos: Array
    onsets: Array
    offsets: Array
    classes: Array

    @classmethod
    def of(cls, cells: Sequence[bytes] | Array) -> "EventTable":
        """Lays out the events in each video's cell, one video after another."""
        counts = np.fromiter(map(len, cells), np.intp, len(cells)) // EVENT_BYTES
        numbers = np.frombuffer(b"".join(cells), NUMBER).reshape(-1, 3)
        videos = np.arange(len(cells), dtype=np.int64).repeat(counts)
        return cls(videos, *numbers.T.astype(np.int64, order="C"))

    def cells(self, videos: int) -> Array:
        """Reverses `of`, and sorts the events. Gives one row with a cell for each video."""
        order = np.argsort((self.offsets.astype(np.int64) << _CLASS_BITS) + self.classes)
        order = order[np.argsort(self.keys(self.onsets)[order], kind="stable")]
        data = np.column_stack(self[1:]).astype(NUMBER)[order].tobytes()
        return cut_into_cells(data, np.bincount(self.videos, minlength=videos))

    def keys(self, frames: Array) -> Array:
        """Gives a number for each event that sorts by video, and then by `frames`."""
        return np.asarray((self.videos << _FRAME_BITS) + frames)

    def depths(self) -> Array:
        """Counts, for each event, the events of its video that are in progress at its onset."""
        starts, ends = self.keys(self.onsets), np.sort(self.keys(self.offsets))
        return np.asarray(np.sort(starts).searchsorted(starts, "right") - ends.searchsorted(starts))


def cut_into_cells(data: bytes, counts: Array) -> Array:
    """Gives one row of cells, each with as many of the events as its count says."""
    ends = (counts.cumsum() * EVENT_BYTES).tolist()
    cells = [data[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return np.fromiter(cells, np.object_, len(cells))[np.newaxis]


def matched(true: EventTable, predicted: EventTable) -> tuple[Array, Array]:
    """Gives the places of the true and the predicted event of each match.

    Matching is one to one, the largest overlap first. Among equal overlaps, the event that comes
    first in its table wins, so both tables must be sorted.

    >>> true = EventTable(*np.array([[0, 10, 19, 0]]).T)
    >>> matched(true, EventTable(*np.array([[0, 10, 14, 0], [0, 11, 19, 0]]).T))
    (array([0]), array([1]))
    """
    ours, theirs = _candidates(true, predicted)
    onsets = true.onsets[ours], predicted.onsets[theirs]
    offsets = true.offsets[ours], predicted.offsets[theirs]
    common = np.minimum(*offsets) - np.maximum(*onsets) + 1
    union = np.maximum(*offsets) - np.minimum(*onsets) + 1
    near = np.flatnonzero(2 * common >= union)
    near = near[np.lexsort((theirs[near], ours[near], -common[near] / union[near]))]
    return _greedy_matches(ours[near], theirs[near])


def _greedy_matches(ours: Array, theirs: Array) -> tuple[Array, Array]:
    """Matches greedily: takes each pair in order, unless one of its events is already taken."""
    # A pair that is the first for both its events is always taken. That settles most without a
    # loop.
    is_sure = _is_first(ours) & _is_first(theirs)
    is_open = ~(np.isin(ours, ours[is_sure]) | np.isin(theirs, theirs[is_sure]))
    match_of: dict[int, int] = {}
    used = set()
    for one, other in zip(ours[is_open].tolist(), theirs[is_open].tolist(), strict=True):
        if one not in match_of and other not in used:
            match_of[one] = other
            used.add(other)
    later = np.array(list(match_of.items()), np.intp).reshape(-1, 2)
    return np.append(ours[is_sure], later[:, 0]), np.append(theirs[is_sure], later[:, 1])


def _is_first(events: Array) -> Array:
    places, firsts = np.arange(len(events)), np.full(events.max(initial=0) + 1, len(events))
    np.minimum.at(firsts, events, places)
    return np.asarray(firsts[events] == places)


def _candidates(true: EventTable, predicted: EventTable) -> tuple[Array, Array]:
    """Pairs each true event with the predicted events whose midpoint lies inside it.

    No others can reach an intersection over union of 0.5. So a predicted event is in at most as
    many pairs as there are simultaneous true events, however many predictions overlap.
    """
    middles = predicted.keys(predicted.onsets + predicted.offsets + 1)  # in half frames
    order = np.argsort(middles, kind="stable")
    middles = middles[order]
    firsts = middles.searchsorted(true.keys(2 * true.onsets))
    counts = middles.searchsorted(true.keys(2 * true.offsets + 2), "right") - firsts
    places = np.arange(counts.sum()) + (firsts - (counts.cumsum() - counts)).repeat(counts)
    return np.arange(len(counts)).repeat(counts), order[places]
