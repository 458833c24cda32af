"""What a user can set. This module is light enough for the command line to import."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Method = Literal["lbp", "cert"]
PoseUnit = Literal["degrees", "radians"]
TRACK_TITLES = {"au": "AU track", "emotion": "Emotion track"}
METHOD_TITLES = {"lbp": "LBP baseline", "cert": "CERT method"}


@dataclass(frozen=True)
class Extraction:
    """All that features depend on besides the video."""

    detect_every: int = 12
    bins: int = 10
    for_cert: bool = False  # Adds Gabor features, smile and pose.


@dataclass(frozen=True)
class Options:
    method: Method = "lbp"
    track: str | None = None  # None runs every track that the data set has.
    detect_every: int = Extraction.detect_every
    bins: int = Extraction.bins
    folds: int = 5
    seed: int = 0  # Of the naive emotion draw; nothing else is random.
    cross_validate: bool = False  # Tracks without test labels are cross-validated anyway.
    compare: bool = True  # Run the LBP baseline beside the CERT method, given test labels.
    channels: Path | None = None
    pose_unit: PoseUnit | None = None
    cache: Path | None = None

    def extraction(self, method: str) -> Extraction:
        return Extraction(self.detect_every, self.bins, for_cert=method == "cert")

    def validates(self, has_test_labels: bool) -> bool:
        return self.cross_validate or not has_test_labels
