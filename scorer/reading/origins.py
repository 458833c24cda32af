"""What is to be read (a schema), and the files or arrays that it comes from (origins)."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.problems import MOST_FAULTS, Fault, Unreadable
from scorer.rules.rules import Rules


@dataclass(frozen=True, eq=False)
class Schema:
    """The columns to read and their valid values: for labels, predictions or confidences."""

    rules: Rules
    is_truth: bool = False
    is_confidences: bool = False

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns of values in a table without a header."""
        if self.rules.columns:
            return tuple(f"AU{au}" for au in range(1, self.rules.columns + 1))
        if self.rules.has_events:
            return ("onset", "offset", "label")
        return self.rules.targets or ("label",)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Those of `columns` that are read. Confidences matter only where they are scored."""
        return self.rules.targets if self.is_confidences else self.columns

    @cached_property
    def required(self) -> list[int]:
        """Which of `names` must be given."""
        if self.is_confidences:
            return list(range(len(self.names)))
        if self.rules.has_events:
            is_named = (
                self.rules.classes[1:] if self.is_truth else self.rules.ranked_by.needs_classes
            )
            return [0, 1, 2] if is_named else [0, 1]
        masks = self.rules.masks if self.is_truth else ()
        return self.rules.scored_columns + [mask.when - 1 for mask in masks]

    @cached_property
    def by_column(self) -> list["Schema"]:
        """The schema of each of `names`. They differ only in a track with subtasks."""
        found = []
        for rules in self.rules.by_subtask.values():
            is_confidences = rules.ranked_by.needs_confidences and not self.is_truth
            found += [Schema(rules, self.is_truth, is_confidences)] * rules.width
        return found or [self] * len(self.names)

    def is_class(self, at: int) -> bool:
        """Says whether one of `names` holds a class."""
        if self.rules.has_events:
            return self.names[at] == "label"
        return self.by_column[at].rules.values == "class"

    def invalid(self, values: NDArray[Any]) -> NDArray[np.bool_]:
        """Marks the numbers that cannot stand here."""
        if self.is_confidences:
            return np.asarray(~np.isfinite(values))
        return self.rules.kind.invalid(values, self.is_truth)

    @property
    def usual_header(self) -> list[str]:
        """The header of one table of all videos."""
        keys = ["video"]
        if self.rules.unit == "frame":
            keys.append("timestamp" if self.rules.frame_seconds else "frame")
        return keys + [self.names[at] for at in self.required]


class Finding(NamedTuple):
    fault: Fault
    detail: str
    line: int | None


@dataclass(eq=False, slots=True)
class Origin:
    """One file, array or data frame, with what its name says and how far it has been read."""

    name: str
    schema: Schema
    video: str | None = None
    target: int | None = None  # one of `schema.names`, if it holds no other
    # Without a list of videos, a file's name is only taken for an id if no column holds ids.
    is_video_certain: bool = True
    is_text: bool = False

    is_used: bool = False
    rows_in_order: int | None = None  # how many were read, if only their order tells the frames
    faults: list[Finding] = field(default_factory=list)

    def report(self, fault: Fault, detail: str = "", line: int | None = None) -> None:
        if len(self.faults) < MOST_FAULTS:
            self.faults.append(Finding(fault, detail, line))

    def report_unreadable(self, error: Unreadable) -> None:
        self.report(error.fault, error.detail, error.line)

    def place(self, detail: str, line: int | None) -> tuple[str, int | None]:
        """Gives a fault's detail and line. An array has no lines, so the detail names its row."""
        if self.is_text or line is None:
            return detail, line
        return f"{detail} in row {line}".lstrip(), None
