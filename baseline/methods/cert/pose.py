"""Head pose without a landmark model.

Registration pins the eyes, so the nose, which stands out from their plane, swings about in the
registered face as the head turns and nods. Roll is the tilt of the line through the eyes.
"""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from baseline.faces.registration import GABOR_FACE, Points, as_xy
from baseline.video import Image

# A typical nose: how far below and in front of the eyes its lower part is, in eye distances.
NOSE_DROP, NOSE_DEPTH = 0.6, 0.3
BLINK_PROOF_FRAMES = 21


def _on_both_sides(*right: complex) -> Points:
    places = np.concatenate([right, -np.conj(right)])
    return np.asarray(GABOR_FACE.eyes.mean() + GABOR_FACE.eye_distance * places)


_EYE_CORNERS = _on_both_sides(0.24 + 0.04j, 0.28 + 0.12j, 0.72 + 0.08j)
_NOSE = _on_both_sides(0.05 + 0.5j, 0.14 + 0.55j, 0.06 + 0.62j)
_POINTS = as_xy(np.concatenate([_EYE_CORNERS, _NOSE]))


def head_pose(faces: Image, eyes: Points) -> NDArray[np.float64]:
    """Give yaw, pitch and roll in degrees for each of one video's registered faces.

    Positive is to the image's right, downwards and clockwise. Yaw is measured from where the face
    is symmetric. Pitch is measured from the video's usual pose, as noses differ in length.
    """
    usual = np.median(faces[:: 1 + len(faces) // 100], axis=0).astype(np.uint8)
    reference = _evenly_lit(usual)
    mirrored = _evenly_lit(np.roll(usual[:, ::-1], 1, axis=1))  # The axis is at 48, not 47.5.
    corners, nose = np.stack([_shifts(reference, _evenly_lit(face)) for face in faces], axis=1)
    # The corners show registration's slow errors, but a blink drags them down for a moment.
    sideways, down = (nose - median_filter(corners, (BLINK_PROOF_FRAMES, 1), mode="mirror")).T
    mirrored_corners, mirrored_nose = _shifts(reference, mirrored)[:, 0]
    yaw = np.arctan((sideways - (mirrored_nose - mirrored_corners) / 2) / NOSE_DEPTH)
    # A turned face has its eyes closer together, so registration enlarges it.
    drop = (NOSE_DROP + down) * np.cos(yaw)
    pitch = np.arctan((drop - np.median(drop)) / NOSE_DEPTH)
    return np.degrees(np.column_stack([yaw, pitch, np.angle(eyes[:, 1] - eyes[:, 0])]))


def _shifts(reference: Image, face: Image) -> NDArray[np.float32]:
    """Measure how far the eye corners and the nose have moved, as x and y in eye distances."""
    moved, followed, _ = cv2.calcOpticalFlowPyrLK(
        reference, face, _POINTS, _POINTS.copy(), winSize=(15, 15), maxLevel=1
    )
    flow = np.where(followed, moved - _POINTS, 0)
    return np.asarray(np.median(flow.reshape(2, -1, 2), axis=1) / GABOR_FACE.eye_distance)


def _evenly_lit(face: Image) -> Image:
    """Even out the light, as light from one side would pass for a turn of the head."""
    return np.asarray(cv2.divide(face, cv2.blur(face, (15, 15)), scale=128), np.uint8)
