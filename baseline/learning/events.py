"""The simplest way to spot events: a linear model marks active frames, and each run is an event."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

import scorer
from baseline.arrays import Matrix
from baseline.learning.linear_model import LinearModel
from baseline.learning.ridge import LabelledInputs, Targets

Event = tuple[Any, ...]  # As `scorer.Truth.labels` gives them. Frames count from 1.


@dataclass(frozen=True)
class LinearEvents:
    rules: scorer.Rules
    frames: LinearModel  # Its first column is for any event, and the others are for each class.
    shortest: int  # Frames. A shorter run could not have matched any training event.

    @classmethod
    def train(
        cls,
        videos: Sequence[LabelledInputs],
        events: Sequence[Sequence[Event]],
        subjects: Sequence[str],
        rules: scorer.Rules,
        fold_count: int,
    ) -> Self:
        targets = tuple(f"column{number}" for number in range(len(rules.classes) + 1))
        by_frame = scorer.Rules(unit="frame", values="binary", metric="f1", targets=targets)
        lengths = [offset - onset + 1 for own in events for onset, offset, *_ in own]
        model = LinearModel.train(videos, subjects, by_frame, fold_count)
        return cls(rules, model, (min(lengths, default=1) + 1) // 2)

    def predict(self, inputs: Matrix) -> list[Event]:
        """Give each run of active frames the class with the largest margin over its frames."""
        margins, classes = self.frames.predict(inputs), self.rules.classes
        edges = np.flatnonzero(np.diff(margins[:, 0] > 0, prepend=False, append=False))
        events = [
            (start + 1, end, classes[margins[start:end, 1:].sum(axis=0).argmax()])
            for start, end in edges.reshape(-1, 2).tolist()
            if end - start >= self.shortest
        ]
        return [event if classes[1:] else event[:2] for event in events]

    def describe(self) -> dict[str, dict[str, float]]:
        _, *by_class = self.frames.describe().values()
        return dict(zip(self.rules.classes, by_class, strict=True))


def frame_targets(events: Sequence[Event], rules: scorer.Rules, frame_count: int) -> Targets:
    """Mark the frames that lie in any event, and then those in an event of each class."""
    active = np.zeros((frame_count, len(rules.classes) + 1), np.float32)
    for onset, offset, *name in events:
        column = 1 + (rules.classes.index(name[0]) if name else 0)
        active[max(onset - 1, 0) : offset, [0, column]] = 1
    return Targets(active, np.ones(active.shape, bool), np.arange(frame_count))
