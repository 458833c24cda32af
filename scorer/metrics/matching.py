"""Pairs predicted events with true ones, by their intersection over union."""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from scorer.metrics.base import Array

NO_CLASS = -1
_FRAME_BITS = 32  # enough for the sum of two frame numbers


class EventTable(NamedTuple):
    """The events of all videos, as columns. Both ends are frames of the event."""

    videos: Array
    onsets: Array
    offsets: Array
    classes: Array

    @classmethod
    def of(cls, cells: Sequence[Any] | Array) -> "EventTable":
        """Lays out each video's (onset, offset, class) triples, one video after another."""
        counts = np.fromiter(map(len, cells), np.intp, len(cells))
        numbers = np.fromiter(chain.from_iterable(chain.from_iterable(cells)), np.int64)
        return cls(np.arange(len(cells), dtype=np.int64).repeat(counts), *numbers.reshape(-1, 3).T)

    def keys(self, frames: Array) -> Array:
        """Gives a number for each event that sorts by video, and then by `frames`."""
        return np.asarray((self.videos << _FRAME_BITS) + frames)

    def depths(self) -> Array:
        """Counts, for each event, those of its video that are going on at its onset."""
        starts, ends = self.keys(self.onsets), np.sort(self.keys(self.offsets))
        return np.asarray(np.sort(starts).searchsorted(starts, "right") - ends.searchsorted(starts))


def matched(true: EventTable, predicted: EventTable) -> tuple[Array, Array]:
    """Gives the places of the true and the predicted event of each match.

    Matching is one to one, the largest overlap first. Among equal overlaps, the event that comes
    first in its table wins, so both tables must be sorted.

    >>> true = EventTable.of([[(10, 19, 0)]])
    >>> matched(true, EventTable.of([[(10, 14, 0), (11, 19, 0)]]))
    (array([0]), array([1]))
    """
    ours, theirs = _candidates(true, predicted)
    onsets = true.onsets[ours], predicted.onsets[theirs]
    offsets = true.offsets[ours], predicted.offsets[theirs]
    common = np.minimum(*offsets) - np.maximum(*onsets) + 1
    union = np.maximum(*offsets) - np.minimum(*onsets) + 1
    near = np.flatnonzero(2 * common >= union)
    near = near[np.lexsort((theirs[near], ours[near], -common[near] / union[near]))]
    match_of: dict[int, int] = {}
    used = set()
    for one, other in zip(ours[near].tolist(), theirs[near].tolist(), strict=True):
        if one not in match_of and other not in used:
            match_of[one] = other
            used.add(other)
    return np.array(list(match_of), np.intp), np.array(list(match_of.values()), np.intp)


def _candidates(true: EventTable, predicted: EventTable) -> tuple[Array, Array]:
    """Pairs each true event with the predicted ones whose middle it holds.

    No other can share half of its frames with it. So a predicted event is in only as many pairs as
    there are true events at one time, however many predictions overlap.
    """
    middles = predicted.keys(predicted.onsets + predicted.offsets + 1)  # in half frames
    order = np.argsort(middles, kind="stable")
    middles = middles[order]
    firsts = middles.searchsorted(true.keys(2 * true.onsets))
    counts = middles.searchsorted(true.keys(2 * true.offsets + 2), "right") - firsts
    places = np.arange(counts.sum()) + (firsts - (counts.cumsum() - counts)).repeat(counts)
    return np.arange(len(counts)).repeat(counts), order[places]
