"""Goes between a value for each row and a value for each video."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Counting this many rows cannot overflow a byte.
_CHUNK_ROWS = 255


class VideoRows:
    """Knows which rows are each video's. `bounds` holds each one's first row, and then the end."""

    def __init__(self, bounds: Sequence[int]) -> None:
        self._bounds = np.array(bounds, np.intp)

    def by_row(self, by_video: NDArray[Any]) -> NDArray[Any]:
        """Repeats each video's value for each of its rows."""
        return np.repeat(by_video, np.diff(self._bounds))

    def sum_by_video(self, cells: NDArray[Any]) -> NDArray[Any]:
        """Adds up targets x rows to targets x videos."""
        if cells.dtype != np.bool_:
            return np.add.reduceat(cells, self._bounds[:-1], axis=1, dtype=np.float64)
        # Counting in bytes is three times as fast, so count short chunks and add those up.
        starts, first_chunks = self._chunks
        by_chunk = np.add.reduceat(cells.view(np.uint8), starts, axis=1, dtype=np.uint8)
        return np.add.reduceat(by_chunk, first_chunks, axis=1, dtype=np.int32)

    @cached_property
    def _chunks(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Each chunk's first row, and each video's first chunk. No chunk spans two videos."""
        starts = np.union1d(self._bounds[:-1], np.arange(0, self._bounds[-1], _CHUNK_ROWS))
        return starts, starts.searchsorted(self._bounds[:-1])
