"""Frame numbers as runs of (first, last), since most videos are labelled in a few stretches."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Runs = tuple[tuple[int, int], ...]


def runs_of(numbers: NDArray[Any], frames: Sequence[int]) -> tuple[Runs, ...]:
    """Splits the numbers of all videos, laid end to end, into each video's runs.

    >>> runs_of(np.array([1, 2, 5, 6, 7]), [3, 2])
    (((1, 2), (5, 5)), ((6, 7),))
    """
    bounds = np.cumsum([0, *frames])
    edges = np.union1d(np.flatnonzero(np.diff(numbers) != 1) + 1, bounds)
    runs = list(zip(numbers[edges[:-1]].tolist(), numbers[edges[1:] - 1].tolist(), strict=True))
    return tuple(tuple(runs[start:end]) for start, end in pairwise(edges.searchsorted(bounds)))


def numbers_of(runs: Sequence[Runs]) -> NDArray[np.int64]:
    """Reverses `runs_of`."""
    first, last = np.array([run for video in runs for run in video], np.int64).T
    lengths = last - first + 1
    offsets = first - (lengths.cumsum() - lengths)
    numbers: NDArray[np.int64] = np.arange(lengths.sum()) + offsets.repeat(lengths)
    return numbers


def checked_runs(given: Sequence[Runs] | None, frames: Sequence[int]) -> tuple[Runs, ...] | None:
    """Gives the runs as tuples, or None if every video simply counts from 1."""
    if given is None:
        return None
    runs = tuple(tuple((first, last) for first, last in video) for video in given)
    for video, count in zip(runs, frames, strict=True):
        ends = [end for run in video for end in run]
        are_whole = all(isinstance(end, int) and 0 <= end <= 10**9 for end in ends)
        is_rising = (
            are_whole
            and all(first <= last for first, last in video)
            and all(last < next_first for (_, last), (next_first, _) in pairwise(video))
        )
        if not is_rising or sum(last - first + 1 for first, last in video) != count:
            raise ValueError("A video's frame numbers must rise, with one for each of its frames.")
    return None if runs == tuple(((1, count),) for count in frames) else runs
