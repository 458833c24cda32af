"""What is being read, and the pieces in which it is passed from step to step."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scorer.layouts.video_names import VideoNames
from scorer.reading.files import Budget, InputFile
from scorer.rules.rules import Rules


@dataclass(frozen=True)
class Wanted:
    """The values to read: the truth's, the predicted ones, or their confidences."""

    rules: Rules
    is_truth: bool = False
    is_confidences: bool = False

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each row of the array that is being filled."""
        if self.is_truth and self.rules.columns:
            return tuple(f"AU{au}" for au in range(1, self.rules.columns + 1))
        return self.rules.targets or ("label",)

    @cached_property
    def required(self) -> list[int]:
        """Which of `names` the files must give."""
        if self.is_truth and self.rules.columns:
            return self.rules.scored_columns + [mask.when - 1 for mask in self.rules.masks]
        return list(range(len(self.names)))


class Job(NamedTuple):
    wanted: Wanted
    videos: VideoNames
    budget: Budget
    is_large: bool  # enough text to be worth the time that importing Polars takes


class Part(NamedTuple):
    """A file, with the video and the target that its path names, if any."""

    file: InputFile
    video: str | None = None
    target: int | None = None


class Rows(NamedTuple):
    """Consecutive rows of one file. A video is its number in `VideoNames`, or -1 if unknown."""

    path: str
    lines: Sequence[int]
    videos: NDArray[np.int32]
    frames: NDArray[np.int32] | None  # None if only their order tells the frames
    targets: list[int]  # which of `Wanted.names` each of `values` is
    values: Sequence[NDArray[Any]] | NDArray[Any]
    unread: Mapping[tuple[int, int], str]  # by target and row, the text that was no number
