"""Cutting an upright face of fixed size out of a frame.

Points are complex numbers, x + iy, so that scaling and turning are one multiplication.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from baseline.video import Image

Points = NDArray[np.complex128]
Eyes = Points  # Two points, the eye on the image's left first.
NO_EYES = np.full(2, complex(np.nan, np.nan))


@dataclass(frozen=True)
class Template:
    """A square picture and where the eyes lie in it."""

    size: int
    eye_distance: float
    eye_height: float

    @property
    def eyes(self) -> Eyes:
        left = complex(self.size - self.eye_distance, 2 * self.eye_height) / 2
        return np.array([left, left + self.eye_distance])

    def cut(self, frame: Image, eyes: Eyes) -> Image:
        # Large faces are sampled finely and then averaged, or they would alias.
        fine = max(1, round(eye_distance(eyes) / self.eye_distance))
        origin, step = self.to_frame(np.array([0j, 1 / fine]) + (0.5 / fine - 0.5) * (1 + 1j), eyes)
        step -= origin
        matrix = np.array(
            [[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]
        )
        face = cv2.warpAffine(
            frame,
            matrix,
            (self.size * fine, self.size * fine),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return shrink(np.asarray(face, np.uint8), self.size, self.size)

    def blank(self) -> Image:
        return np.zeros((self.size, self.size), np.uint8)

    def to_frame(self, points: Points, eyes: Eyes) -> Points:
        """Find where points of the picture cut at `eyes` lie in the frame."""
        scale = complex(eyes[1] - eyes[0]) / self.eye_distance
        return (points - complex(self.eyes[0])) * scale + complex(eyes[0])


def eye_distance(eyes: Eyes) -> float:
    return float(abs(eyes[1] - eyes[0]))


def shrink(image: Image, width: int, height: int) -> Image:
    return np.asarray(cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def as_xy(points: Points) -> NDArray[np.float32]:
    return np.stack([points.real, points.imag], axis=-1).astype(np.float32)


LBP_FACE = Template(size=200, eye_distance=90, eye_height=60)
GABOR_FACE = Template(size=96, eye_distance=43.2, eye_height=28.8)
