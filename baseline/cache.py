"""A video's features on disk, keyed by its content and by all that they depend on.

Each array is a file of its own, so that both methods and both numbers of bins share the eyes,
which cost most to find.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, Self

import av
import cv2
import numpy as np

from baseline.errors import BaselineError
from baseline.faces.registration import Points
from baseline.faces.tracking import Sighting
from baseline.features import CERT_ARRAYS, FEATURE_VERSION, LBP_ARRAYS, Array, extract, sightings
from baseline.files import replacing
from baseline.settings import Extraction
from baseline.video import count_frames, miscount_hint
from baseline.workers import Workers

DECODING_VERSION = 2  # Raise it whenever the same file would give other pictures.
# Training takes a few rows of these. Others are not mapped, as a mapping keeps its file open.
_MAPPED: dict[str, Literal["r"]] = {"features": "r", "gabor": "r"}


@dataclass(frozen=True)
class Features:
    """One video's entry in the cache. Arrays are read when asked for, so this travels light."""

    video: Path
    settings: Extraction
    cache: Path
    key: str

    @classmethod
    def of(cls, video: Path, settings: Extraction, cache: Path) -> Self:
        with video.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        versions = (FEATURE_VERSION, DECODING_VERSION, cv2.__version__, av.__version__)
        digest.update(repr((settings.detect_every, versions)).encode())
        return cls(video.absolute(), settings, cache.absolute(), digest.hexdigest())

    def __getitem__(self, name: str) -> Array:
        return np.asarray(np.load(self.path(name), _MAPPED.get(name)))

    def path(self, name: str) -> Path:
        bins = self.settings.bins if name == "features" else ""
        return self.cache / f"{self.key}-{name}{bins}.npy"

    def holds(self, name: str) -> bool:
        """A file that is cut off or damaged counts as absent."""
        try:
            self[name]
        except (EOFError, FileNotFoundError, ValueError):
            return False
        return True

    def store(self, name: str, array: Array) -> None:
        with replacing(self.path(name)) as file:
            np.save(file, array)

    def missing(self) -> list[str]:
        names = LBP_ARRAYS + (CERT_ARRAYS if self.settings.for_cert else ())
        return [name for name in names if not self.holds(name)]

    def compute(self) -> None:
        arrays = extract(self.video, self.settings, self._known_eyes())
        for name in self.missing():
            self.store(name, arrays[name])

    def frame_count(self) -> int:
        eyes = self._known_eyes()
        return count_frames(self.video) if eyes is None else len(eyes)

    def sightings(self) -> Iterator[Sighting]:
        return sightings(self.video, self.settings.detect_every, self._known_eyes())

    def _known_eyes(self) -> Points | None:
        return self["eyes"] if self.holds("eyes") else None


def check_videos(
    videos: Sequence[tuple[Path, int | None]], settings: Extraction, cache: Path, workers: Workers
) -> list[Features]:
    """Each video's place in the cache. All that do not decode, or not to the rows of their
    labels, are refused at once.
    """
    checked = workers.map(partial(_check, settings, cache), videos, "Checking videos")
    if problems := [result for result in checked if isinstance(result, str)]:
        raise BaselineError("\n".join(problems))
    return [result for result in checked if not isinstance(result, str)]


def compute_missing(features: Sequence[Features], workers: Workers) -> None:
    missing = {entry.key: entry for entry in features if entry.missing()}
    if missing:
        workers.map(Features.compute, list(missing.values()), "Extracting features")


def _check(settings: Extraction, cache: Path, video: tuple[Path, int | None]) -> Features | str:
    path, rows = video
    try:
        features = Features.of(path, settings, cache)
        frames = features.frame_count()
    except BaselineError as error:
        return str(error)
    except OSError as error:
        return f"{path} cannot be opened: {error.strerror}."
    if rows is not None and rows != frames:
        hint = miscount_hint(path, frames, rows)
        remedy = hint or "Use the video as released, and give it one row a frame."
        return f"{path} decodes to {frames} frames, but its label file has {rows} rows. {remedy}"
    return features
