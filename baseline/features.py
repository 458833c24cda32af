"""From a video to the features of each of its frames."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from baseline.faces.registration import GABOR_FACE, LBP_FACE, Points
from baseline.faces.tracking import Sighting, follow
from baseline.lbp.histograms import GRID, histograms
from baseline.settings import Extraction
from baseline.video import Image, gray_frames

FEATURE_VERSION = 1  # Raise it whenever the same video and settings would give other features.
LBP_ARRAYS = ("eyes", "found", "face", "features")
CERT_ARRAYS = ("gabor", "smile", "pose")
NO_EYES = np.full(2, complex(np.nan, np.nan))

Array = NDArray[Any]


def extract(video: Path, settings: Extraction, eyes: Points | None = None) -> dict[str, Array]:
    """`LBP_ARRAYS` and, for CERT, `CERT_ARRAYS`. Given the `eyes`, it need not find them again.

    Each has one row a frame, except `face`, the first registered face. A frame without a face has
    NaN for eyes, and the features of the nearest frame with one.
    """
    places, rows = [], []
    faces: list[Image] = []
    for seen in sightings(video, settings.detect_every, eyes):
        places.append(NO_EYES if seen.eyes is None else seen.eyes)
        if seen.eyes is not None:
            rows.append(histograms(LBP_FACE.cut(seen.frame, seen.eyes), settings.bins))
            if settings.for_cert or not faces:
                faces.append(GABOR_FACE.cut(seen.frame, seen.eyes))
    eyes = np.array(places)
    found = np.isfinite(eyes[:, 0])
    if not found.any():
        rows = [np.zeros(GRID * GRID * settings.bins, np.uint16)]
        faces = [np.zeros((GABOR_FACE.size, GABOR_FACE.size), np.uint8)]
    measured = {"features": np.array(rows)}
    if settings.for_cert:
        measured |= _cert_features(np.array(faces), eyes[found] if found.any() else eyes[:1])
    if not found.all():
        nearest = _nearest_found(found)
        measured = {name: values[nearest] for name, values in measured.items()}
    return measured | {"eyes": eyes, "found": found, "face": faces[0]}


def sightings(video: Path, detect_every: int, eyes: Points | None = None) -> Iterator[Sighting]:
    """Each frame with its eyes, which are searched for unless they are given."""
    if eyes is None:
        return follow(gray_frames(video), detect_every)
    pairs = zip(gray_frames(video), eyes, strict=True)
    return (Sighting(frame, pair if np.isfinite(pair[0]) else None) for frame, pair in pairs)


def _cert_features(faces: Image, eyes: Points) -> dict[str, Array]:
    from baseline.cert import gabor, pose, smile  # They load SciPy, which LBP does without.

    return {
        "gabor": np.fromiter(map(gabor.features, faces), (np.float16, gabor.FEATURES), len(faces)),
        "smile": np.array([smile.smile(face) for face in faces]),
        "pose": pose.head_pose(faces, eyes),
    }


def _nearest_found(found: NDArray[np.bool_]) -> NDArray[np.intp]:
    """For each frame, the rank among the frames with a face of the nearest one."""
    places = np.flatnonzero(found)
    return np.searchsorted((places[:-1] + places[1:]) / 2, np.arange(len(found)))
