"""The base of the kinds whose answer for a video is no number, such as a text."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.rules.values.base import Values


class Objects(Values):
    """Holds one row of cells. Each is a string or bytes, so that it can be compared."""

    prediction_type = np.object_

    @property
    def truth_type(self) -> type[np.generic]:
        return np.object_

    def packed(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        text = json.dumps(values[0].tolist(), separators=(",", ":"))
        return np.frombuffer(text.encode(), np.uint8)

    def unpacked(self, data: NDArray[np.uint8], rows: int) -> NDArray[Any]:
        return as_cells(json.loads(data.tobytes())).reshape(1, rows)


def as_cells(items: list[Any]) -> NDArray[np.object_]:
    """Makes an array with one cell for each item, even if the items are sequences."""
    return np.fromiter(items, np.object_, len(items))
