"""Viola-Jones face detection and Haar eye detection in one frame."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import cv2
import numpy as np

from baseline.errors import BaselineError
from baseline.faces.registration import Eyes, Points, Template, eye_distance, shrink
from baseline.video import Image

USUAL_EYES = np.array([0.33 + 0.39j, 0.67 + 0.39j])  # In a face box of side 1.


class Search(NamedTuple):
    shorter_side: int  # Of the shrunken frame, which sets the smallest face found.
    roll: float = 0
    kind: str = "frontalface_alt2"  # It misses fewer dark-skinned faces than the default does.


QUICK_SEARCH = (Search(90), Search(200))
THOROUGH_SEARCH = (
    *QUICK_SEARCH,
    Search(150, roll=25),
    Search(150, roll=-25),
    Search(200, kind="frontalface_default"),
    Search(400),
)
FACE_VOTES_WITHOUT_EYES = 6

# OpenCV scans twice as finely for windows of 40 pixels or more, which eyes are at this size.
EYE_SEARCH = Template(size=200, eye_distance=80, eye_height=100)
EYE_SIZES = (42, 72)
PUPIL = 0.5 + 0.49j  # In an eye box of side 1.
EYE_CASCADES = ("eye", "eye_tree_eyeglasses")
EYE_VOTES = 3
# How far from its guess an eye may be, in eye distances.
NEAR, FAR = 0.15, 0.25


@dataclass(frozen=True)
class Face:
    eyes: Eyes
    votes: int  # Hits on the fainter eye. With 0, the eyes are where a face box usually has them.


def detect_face(frame: Image, thorough: bool = True) -> Face | None:
    """Find the largest face with two eyes, or else a sure face whose eyes are shut or hidden."""
    searches = THOROUGH_SEARCH if thorough else QUICK_SEARCH
    for search in searches:
        for guess, votes in _face_boxes(frame, search):
            for kind in EYE_CASCADES:
                if face := detect_eyes(frame, guess, FAR, kind):
                    return detect_eyes(frame, face.eyes) or face
            if votes >= FACE_VOTES_WITHOUT_EYES:
                return Face(guess, votes=0)
    return None


def detect_eyes(
    frame: Image, guess: Eyes, reach: float = NEAR, kind: str = EYE_CASCADES[0]
) -> Face | None:
    """Find both eyes around `guess` in a face turned upright."""
    face = _stretched(EYE_SEARCH.cut(frame, guess))
    clusters = []
    for expected in EYE_SEARCH.eyes:
        hits = _eye_hits(face, expected, reach * EYE_SEARCH.eye_distance, kind)
        if len(hits) < EYE_VOTES:
            return None
        clusters.append(hits)
    # The mean of raw hits is steadier than OpenCV's own grouping into whole-pixel boxes.
    eyes = EYE_SEARCH.to_frame(np.array([hits.mean() for hits in clusters]), guess)
    plausible = 0.7 < eye_distance(eyes) / eye_distance(guess) < 1.35
    return Face(eyes, min(map(len, clusters))) if plausible else None


def _face_boxes(frame: Image, search: Search) -> Iterator[tuple[Eyes, int]]:
    """Yield the usual eye positions of each face box and its votes, largest first."""
    (height, width), (shorter_side, roll, kind) = frame.shape, search
    scale = min(1.0, shorter_side / min(height, width))
    small = _stretched(shrink(frame, round(width * scale), round(height * scale)))
    turn = cv2.getRotationMatrix2D((width * scale / 2, height * scale / 2), roll, 1)
    boxes, votes = cascade(kind).detectMultiScale2(
        cv2.warpAffine(small, turn, small.shape[::-1]), 1.1, 3
    )
    middle = complex(width, height) / 2
    for (x, y, side, _), count in sorted(zip(boxes, votes, strict=True), key=lambda b: -b[0][2]):
        if count >= max(votes) / 3:  # A large, faint box is scenery.
            eyes = (complex(x, y) + side * USUAL_EYES) / scale
            yield middle + (eyes - middle) * np.exp(1j * np.radians(roll)), int(count)


def _eye_hits(face: Image, expected: complex, reach: float, kind: str) -> Points:
    """Find the centres of the densest cluster of windows that the cascade accepts."""
    least, most = EYE_SIZES
    half = round(reach + (least + most) / 4)
    left, top = round(expected.real) - half, round(expected.imag) - half
    region = face[top : top + 2 * half, left : left + 2 * half]
    found = cascade(kind).detectMultiScale(
        region, 1.1, 0, minSize=(least, least), maxSize=(most, most)
    )
    x, y, side, _ = np.reshape(found, (-1, 4)).T
    hits: Points = complex(left, top) + x + 1j * y + side * PUPIL
    if not len(hits):
        return hits
    # Hits on one eye spread sideways; those on a brow lie above it.
    apart = (hits[:, None] - hits) / EYE_SEARCH.eye_distance
    together = (abs(apart.real) < 0.25) & (abs(apart.imag) < 0.1)
    return hits[np.flatnonzero(together[together.sum(axis=1).argmax()])]


def _stretched(image: Image) -> Image:
    """Stretch the contrast, as OpenCV's cascades skip every window of a dim video."""
    return np.asarray(cv2.normalize(image, image, 0, 255, cv2.NORM_MINMAX), np.uint8)


def cascade(name: str) -> "cv2.CascadeClassifier":
    return _cascade_of_thread(name, threading.get_ident())


@cache
def _cascade_of_thread(name: str, thread: int) -> "cv2.CascadeClassifier":
    """Load a cascade for one thread. It keeps the image it is scanning, so it cannot be shared."""
    path = files("cv2") / "data" / f"haarcascade_{name}.xml"
    if not path.is_file():
        raise BaselineError(
            f"OpenCV {cv2.__version__} is installed without its face cascades. Uninstall every "
            'opencv package, then run: pip install "opencv-contrib-python-headless>=5.1"'
        )
    return cv2.CascadeClassifier(str(path))
