"""From a video to its per-frame features, through a cache keyed by content and settings."""

import hashlib
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from baseline.faces.registration import GABOR_FACE, LBP_FACE, Points, as_xy
from baseline.faces.tracking import follow
from baseline.files import replacing
from baseline.lbp.histograms import GRID, histograms
from baseline.settings import Extraction
from baseline.video import Image, count_frames, gray_frames

FEATURE_VERSION = 1  # Raise it whenever the same video and settings would give other features.
NO_EYES = np.full(2, complex(np.nan, np.nan))

Array = NDArray[Any]


def extract(video: Path, settings: Extraction) -> dict[str, Array]:
    """`features`, `eyes` and `found`, one row a frame, and `face`, the first registered face.

    A frame without a face has NaN for eyes, and the features of the nearest frame with one.
    """
    eyes, rows = [], []
    faces: list[Image] = []
    for sighting in follow(gray_frames(video), settings.detect_every):
        eyes.append(NO_EYES if sighting.eyes is None else sighting.eyes)
        if sighting.eyes is not None:
            rows.append(histograms(LBP_FACE.cut(sighting.frame, sighting.eyes), settings.bins))
            if settings.for_cert or not faces:
                faces.append(GABOR_FACE.cut(sighting.frame, sighting.eyes))
    track = np.array(eyes)
    found = np.isfinite(track[:, 0])
    if not found.any():
        rows = [np.zeros(GRID * GRID * settings.bins, np.uint16)]
        faces = [np.zeros((GABOR_FACE.size, GABOR_FACE.size), np.uint8)]
    measured = {"features": np.array(rows)}
    if settings.for_cert:
        measured |= _cert_features(np.array(faces), track[found] if found.any() else track[:1])
    nearest = _nearest_found(found)
    arrays = {name: values[nearest] for name, values in measured.items()}
    return arrays | {"eyes": as_xy(track), "found": found, "face": faces[0]}


def _cert_features(faces: Image, eyes: Points) -> dict[str, Array]:
    from baseline.cert import gabor, pose, smile  # They load SciPy, which LBP does without.

    return {
        "gabor": np.array([gabor.features(face[None])[0].astype(np.float16) for face in faces]),
        "smile": np.array([smile.smile(face) for face in faces]),
        "pose": pose.head_pose(faces, eyes),
    }


def _nearest_found(found: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each frame, the rank among the frames with a face of the nearest one."""
    places = np.flatnonzero(found)
    return np.searchsorted((places[:-1] + places[1:]) / 2, np.arange(len(found)))


def save(path: Path, arrays: dict[str, Array]) -> None:
    with replacing(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


@dataclass(frozen=True)
class Features:
    """One video's entry in the cache. Arrays are read when asked for, so this travels light."""

    video: Path
    settings: Extraction
    path: Path

    @classmethod
    def of(cls, video: Path, settings: Extraction, cache: Path) -> "Features":
        with video.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(repr((settings, FEATURE_VERSION, cv2.__version__)).encode())
        return cls(video.absolute(), settings, cache.absolute() / f"{digest.hexdigest()}.npz")

    def __getitem__(self, name: str) -> Array:
        with np.load(self.path) as arrays:
            return np.asarray(arrays[name])

    @property
    def is_cached(self) -> bool:
        return zipfile.is_zipfile(self.path)

    def frame_count(self) -> int:
        return len(self["found"]) if self.is_cached else count_frames(self.video)

    def compute(self) -> None:
        save(self.path, extract(self.video, self.settings))
