"""Carrying the eyes from one frame to its neighbour by optical flow."""

import cv2
import numpy as np

from baseline.faces.registration import Eyes, Template, as_xy
from baseline.video import Image

PATCH = Template(size=96, eye_distance=40, eye_height=40)
# Eye corners, the nose's bridge and the cheekbones, in eye distances from between the eyes.
# They move with the eyes when the head turns; lids, brows and the mouth move by themselves.
_RIGHT_HALF = np.array(
    [0.2, 0.75, 0.15 + 0.25j, 0.4 + 0.22j, 0.65 + 0.22j, 0.3 + 0.45j, 0.15 - 0.2j]
)
_STEADY = np.concatenate([_RIGHT_HALF, -_RIGHT_HALF.conj()])
POINTS = as_xy(PATCH.eyes.mean() + PATCH.eye_distance * _STEADY)
NOSE_AND_CHEEKS = np.s_[47:76, 22:74]  # A blink leaves them alone; a cut does not.
LEAST_LIKENESS = 0.85


def carry(eyes: Eyes, before: Image, after: Image) -> Eyes | None:
    """Find where the eyes of `before` are in `after`; None at a cut, or when the face is lost."""
    old, new = _patch(before, eyes), _patch(after, eyes)
    moved, followed, _ = cv2.calcOpticalFlowPyrLK(
        old, new, POINTS, POINTS.copy(), winSize=(15, 15), maxLevel=2
    )
    kept = followed.ravel() == 1
    if kept.sum() < len(POINTS) / 2:
        return None
    motion, _ = cv2.estimateAffinePartial2D(POINTS[kept], moved[kept], method=cv2.LMEDS)
    if motion is None:
        return None
    back = cv2.warpAffine(new, motion, new.shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
    if _likeness(old, np.asarray(back, np.uint8)) < LEAST_LIKENESS:
        return None
    turn, shift = complex(*motion[:, 0]), complex(*motion[:, 2])
    return PATCH.to_frame(PATCH.eyes * turn + shift, eyes)


def _patch(frame: Image, eyes: Eyes) -> Image:
    """Cut the face at one brightness, as flow would take a change of light for motion."""
    patch = PATCH.cut(frame, eyes)
    return np.asarray(
        cv2.convertScaleAbs(patch, alpha=110 / (cv2.mean(patch[NOSE_AND_CHEEKS])[0] + 1)), np.uint8
    )


def _likeness(old: Image, new: Image) -> float:
    """Correlate the detail. Brightness alone would make any two faces alike."""
    first, second = (
        (
            cv2.boxFilter(face, cv2.CV_32F, (3, 3)) - cv2.boxFilter(face, cv2.CV_32F, (11, 11))
        ).ravel()
        for face in (old[NOSE_AND_CHEEKS], new[NOSE_AND_CHEEKS])
    )
    return float(first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-6))
