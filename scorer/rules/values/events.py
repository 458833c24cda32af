"""Any number of events in each video, as for spotting micro-expressions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.limits import LAST_FRAME
from scorer.metrics.matching import NO_CLASS, EventTable
from scorer.problems import counted
from scorer.rules.keys import Keys
from scorer.rules.values.base import Overview, sentences, whole_up_to
from scorer.rules.values.objects import Objects, as_cells


class Events(Objects):
    """A video's cell holds its events in order, each as (onset, offset, class).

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

    def cell_of(self, stored: Any) -> Any:
        return tuple(map(tuple, stored))

    def of_one_video(self, values: NDArray[Any]) -> Any:
        names = self.rules.classes
        return [
            (onset, offset, names[number]) if names[1:] and number != NO_CLASS else (onset, offset)
            for onset, offset, number in values[0, 0]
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
        warnings = sentences({"No event is labelled {}.": never})
        if not total:
            warnings = ["No video has any event, so the score will be 0."]
        if repeats := sum(len(cell) - len({event[:2] for event in cell}) for cell in values[0]):
            warnings.append(
                "Each event can match only one true event, and some are given more than once:"
                f" {counted(repeats, 'repeat')}."
            )
        texts = [f"{count:,}" for count in counts]
        bars = (counts / max(total, 1)).tolist()
        return Overview("Events", counts.tolist(), texts, bars, warnings, names)


def cells_of_events(events: EventTable, videos: int) -> NDArray[np.object_]:
    """Reverses `EventTable.of`, for events in any order. Gives one row of cells."""
    order = np.lexsort((events.classes, events.offsets, events.keys(events.onsets)))
    triples = tuple(zip(*(column[order].tolist() for column in events[1:]), strict=True))
    ends = np.bincount(events.videos, minlength=videos).cumsum().tolist()
    cells = [triples[start:end] for start, end in zip([0, *ends], ends, strict=False)]
    return as_cells(cells)[np.newaxis]
