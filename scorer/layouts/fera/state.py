"""What the readers of both tracks start from, and what they give back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.names import VideoIndex
from scorer.problems import Findings
from scorer.reading.files import Budget
from scorer.reading.matching import Matches


@dataclass(frozen=True)
class Reading:
    """One set of files, matched to its videos. Faults that do not end it go to `findings`."""

    videos: Sequence[str]
    index: VideoIndex
    matches: Matches
    budget: Budget
    findings: Findings


@dataclass
class Contents:
    """`labels` holds, for each video, a bool table of frames x columns or an emotion's index."""

    labels: dict[str, Any] = field(default_factory=dict)
    confidences: NDArray[np.float64] | None = None
    ignored: list[str] = field(default_factory=list)
    suspicions: list[str] = field(default_factory=list)
