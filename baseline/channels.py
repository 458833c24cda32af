"""The per-frame signals the CERT paper builds on, and one video's worth of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from baseline.arrays import Floats

PAPER_AUS = (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 18, 20, 23, 24, 25, 26, 28, 45)
SMILE = "smile"
POSE = ("yaw", "pitch", "roll")  # degrees
EYE_DISTANCE = "eye_distance"  # pixels of the source video
EMOTION_CHANNELS = ("anger", "contempt", "disgust", "fear", "joy", "sadness", "surprise", "neutral")


def au_channel(au: int) -> str:
    return f"AU{au}"


FACS = tuple(au_channel(au) for au in PAPER_AUS)
HEAD = (*POSE, EYE_DISTANCE)
PAPER_CHANNELS = (*FACS, SMILE, *HEAD)
GROUPS = {  # the rows of Table II
    "Head": HEAD,
    "FACS+smile": (*FACS, SMILE),
    "Head+smile": (SMILE, *HEAD),
    "Head+smile+FACS": PAPER_CHANNELS,
}
STAND_INS = {"AU45": "AU43"}  # FACET and py-feat measure eye closure instead of blinks


def select(wanted: Sequence[str], present: Collection[str]) -> tuple[list[str], list[str]]:
    """Return the channels to use for `wanted`, stand-ins included, and those not present."""
    candidates = (name if name in present else STAND_INS.get(name, name) for name in wanted)
    used = [name for name in candidates if name in present]
    return used, [name for name in wanted if name not in present]


@dataclass(frozen=True, eq=False)
class Channels:
    """Named signals of one video, each with one value for every entry of `frames`.

    `frames` counts from 0 and rises; a frame that was skipped is simply not in it. Values count
    for nothing where `has_face` is false, and a NaN elsewhere is a gap in that channel alone.
    """

    series: Mapping[str, Floats]
    frames: NDArray[np.int64]
    has_face: NDArray[np.bool_]

    @classmethod
    def of_every_frame(cls, series: Mapping[str, ArrayLike], has_face: ArrayLike) -> Self:
        """Make the channels of a video of which no frame was skipped."""
        flags = np.asarray(has_face, bool)
        floats = {name: np.asarray(values, np.float64) for name, values in series.items()}
        return cls(floats, np.arange(len(flags)), flags)

    @property
    def usual_gap(self) -> int:
        """How many frames are usually skipped between two that were measured."""
        return int(np.median(np.diff(self.frames))) - 1 if len(self.frames) > 2 else 0

    def at(self, frames: NDArray[np.int64], names: Sequence[str]) -> Floats:
        """Give the values at any frames, one row a name.

        A gap is bridged by a straight line, and the first and last measured values are held
        outwards. A channel that is lacking or was never measured is NaN throughout.
        """
        table = np.full((len(names), len(frames)), np.nan)
        for row, name in zip(table, names, strict=True):
            measured = self.has_face & np.isfinite(self.series.get(name, np.nan))
            if measured.any():
                row[:] = np.interp(frames, self.frames[measured], self.series[name][measured])
        return table

    def face_at(self, frames: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Tell whether a face is in view; a skipped frame goes with the nearest frame analysed."""
        return np.interp(frames, self.frames, self.has_face) >= 0.5
