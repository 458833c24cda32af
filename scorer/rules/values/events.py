"""Any number of events in each video, as for spotting micro-expressions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.limits import LAST_FRAME
from scorer.metrics.matching import EVENT_BYTES, NO_CLASS, NUMBER, EventTable, cut_into_cells
from scorer.problems import counted
from scorer.rules.keys import Keys
from scorer.rules.values.base import Overview, sentences, whole_up_to
from scorer.rules.values.objects import Objects


class Events(Objects):
    """A video's cell holds its events in order, as the bytes that `EventTable` reads.

    A class is its number from 0, or `NO_CLASS` in predictions for a metric that needs none.
    """

    census_heading = "Videos with such an event"

    def __init__(self, rules: Keys, needs_classes: bool) -> None:
        super().__init__(rules)
        self._needs_classes = needs_classes

    @property
    def class_heading(self) -> str:
        return "Class"

    def _is_valid(self, values: NDArray[Any], is_truth: bool) -> NDArray[np.bool_]:
        return whole_up_to(values, LAST_FRAME)

    def _expected(self, is_truth: bool) -> str:
        return "whole frame numbers"

    def packed(self, values: NDArray[Any]) -> NDArray[np.uint8]:
        """Gives each video's number of events, and then all the events."""
        counts = np.array([len(cell) // EVENT_BYTES for cell in values[0]], NUMBER)
        return np.frombuffer(b"".join([counts.tobytes(), *values[0]]), np.uint8)

    def unpacked(self, data: NDArray[np.uint8], rows: int) -> NDArray[Any]:
        counts = np.frombuffer(data.tobytes(), NUMBER, rows)
        events = data[counts.nbytes :].tobytes()
        if len(events) != counts.sum() * EVENT_BYTES:
            raise ValueError("The number of bytes is wrong.")
        return cut_into_cells(events, counts)

    def of_one_video(self, values: NDArray[Any]) -> Any:
        names = self.rules.classes
        return [
            (onset, offset, names[number]) if names[1:] and number != NO_CLASS else (onset, offset)
            for onset, offset, number in np.frombuffer(values[0, 0], NUMBER).reshape(-1, 3).tolist()
        ]

    def shown(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        events = EventTable.of(values[0])
        shown = np.zeros((len(self.rules.classes), values.shape[1]), np.bool_)
        shown[events.classes, events.videos] = True
        return shown

    def overview(self, values: NDArray[Any]) -> Overview:
        events = EventTable.of(values[0])
        total = len(events.videos)
        names = self.rules.classes if self._needs_classes else ("any",)
        counts = np.bincount(events.classes.clip(0), minlength=len(names))
        counts = counts if self._needs_classes else counts.sum(keepdims=True)
        never = [name for name, count in zip(names, counts, strict=True) if not count]
        warnings = sentences({"You predict {} for no event.": never})
        if not total:
            warnings = ["No video has any event, so the score will be 0."]
        if repeats := int(np.count_nonzero(~np.diff(events[:3]).any(axis=0))):
            warnings.append(
                "Each event can match only one true event, and some are given more than once:"
                f" {counted(repeats, 'repeat')}."
            )
        texts = [f"{count:,}" for count in counts]
        bars = (counts / max(total, 1)).tolist()
        return Overview("Events", counts.tolist(), texts, bars, warnings, names)
