"""Training videos, and the rows that are taken from them."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from baseline.arrays import Array, Flags

Source = TypeVar("Source")


@dataclass(frozen=True)
class Example(Generic[Source]):
    """A training video. Test videos never become examples, so no fit can see their labels."""

    video: str
    subject: str
    labels: Any  # As `scorer.Truth.labels` gives them.
    source: Source


@dataclass(frozen=True)
class Rows:
    features: Array
    labels: Flags  # Rows x classes.
    subjects: Array

    def __getitem__(self, which: Array | slice) -> "Rows":
        return Rows(self.features[which], self.labels[which], self.subjects[which])
