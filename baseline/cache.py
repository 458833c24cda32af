"""A video's features on disk, keyed by its content and by all that they depend on.

Each array is a file of its own, so that extractors which find the face alike share the eyes,
which cost most to find.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar, Self

import av
import cv2
import numpy as np

from baseline.arrays import Array
from baseline.errors import BaselineError
from baseline.files import replacing
from baseline.video import Clip, count_frames, files_of
from baseline.workers import Workers

DECODING_VERSION = 2  # Increase it whenever the same file would decode to other pictures.
# Every extractor gives these. Its `face` is never cached, as that is a picture of the data set.
FACE_ARRAYS = ("eyes", "found")


class Extractor(ABC):
    """Turns a video into arrays with a row for each frame."""

    arrays: ClassVar[tuple[str, ...]]  # Those beyond `FACE_ARRAYS`.
    mapped: ClassVar[tuple[str, ...]] = ()  # Large ones, which are read a few rows at a time.

    @property
    @abstractmethod
    def face_key(self) -> str:
        """A name for all that `FACE_ARRAYS` depend on."""

    @property
    @abstractmethod
    def key(self) -> str:
        """A name for whatever else `arrays` depend on."""

    @abstractmethod
    def extract(self, clip: Clip, eyes: Array | None = None) -> dict[str, Array]:
        """Decode the video once. `eyes` are given when they were found earlier."""


@dataclass(frozen=True)
class CachedVideo:
    """A clip, and its folder in the cache."""

    clip: Clip
    folder: Path

    @classmethod
    def of(cls, clip: Clip, cache: Path) -> Self:
        versions = (DECODING_VERSION, cv2.__version__, av.__version__)
        digest = hashlib.sha256(repr((clip.side, versions)).encode())
        try:
            for path in files_of(clip.path):
                with path.open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise BaselineError(f"{clip.path} cannot be opened: {error.strerror}.") from error
        return cls(Clip(clip.path.absolute(), clip.side), cache.absolute() / digest.hexdigest())

    def frame_count(self) -> int:
        """Count the frames, without decoding if any extractor has seen them."""
        for path in self.folder.glob("*-found.npy"):
            if _is_whole(path):
                return len(np.load(path))
        return count_frames(self.clip.path)


@dataclass(frozen=True)
class Features:
    """One extractor's arrays for one video. They are read when asked for."""

    video: CachedVideo
    extractor: Extractor

    def __getitem__(self, name: str) -> Array:
        # Small arrays are not mapped, as a mapping keeps its file open.
        return np.asarray(np.load(self.path(name), "r" if name in self.extractor.mapped else None))

    def path(self, name: str) -> Path:
        key = self.extractor.face_key
        if name in self.extractor.arrays:
            key += f"-{self.extractor.key}"
        return self.video.folder / f"{key}-{name}.npy"

    def holds(self, name: str) -> bool:
        return _is_whole(self.path(name))

    def store(self, name: str, array: Array) -> None:
        with replacing(self.path(name)) as file:
            np.save(file, array)

    def missing(self) -> list[str]:
        return [name for name in FACE_ARRAYS + self.extractor.arrays if not self.holds(name)]

    def compute(self) -> None:
        eyes = self["eyes"] if self.holds("eyes") else None
        arrays = self.extractor.extract(self.video.clip, eyes)
        for name in self.missing():
            self.store(name, arrays[name])


def compute_missing(features: Sequence[Features], workers: Workers) -> None:
    missing = {video.path("found"): video for video in features if video.missing()}
    workers.map(Features.compute, list(missing.values()), "Extracting features")


def extract_all(
    clips: Sequence[Clip], extractor: Extractor, cache: Path, workers: Workers
) -> list[Features | BaselineError]:
    """Extract each clip's features, or tell why not. A corrupt video stops no other."""
    return workers.attempt(partial(_extract, extractor, cache), clips, "Extracting features")


def _extract(extractor: Extractor, cache: Path, clip: Clip) -> Features:
    features = Features(CachedVideo.of(clip, cache), extractor)
    if features.missing():
        features.compute()
    return features


def _is_whole(path: Path) -> bool:
    """Tell whether an array's file exists and is neither cut off nor damaged."""
    try:
        np.load(path, "r")
    except (EOFError, FileNotFoundError, ValueError):
        return False
    return True
