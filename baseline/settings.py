"""What a user can set. This module is light enough for the command line to import."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

MethodName = Literal["lbp", "cert", "landmarks", "channels"]
PoseUnit = Literal["degrees", "radians"]
MOST_FRAMES = 1_000_000  # Eleven hours: a larger frame number is a timestamp or a slip.


@dataclass(frozen=True)
class Extraction:
    """The settings that features depend on."""

    detect_every: int = 12
    bins: int = 10


@dataclass(frozen=True)
class Options:
    method: MethodName | None = None  # None picks the first method that suits the input.
    track: str | None = None  # None runs every track that the data set has.
    detect_every: int = Extraction.detect_every
    bins: int = Extraction.bins
    folds: int = 5
    seed: int = 0  # Of the naive draw of classes; nothing else is random.
    cross_validate: bool = False  # Tracks with nothing else to score are cross-validated anyway.
    compare: bool = True  # Run the earlier methods too, where there are labels to score them by.
    per_person: bool = False  # Also report the method with each person's channels centred.
    faces: bool = False  # Show faces of the data set in the report, even if they are real.
    channels: Path | None = None
    pose_unit: PoseUnit | None = None
    cache: Path | None = None

    @property
    def extraction(self) -> Extraction:
        return Extraction(self.detect_every, self.bins)
