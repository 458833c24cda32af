"""Invented faces: their proportions, and the parts of the picture that no expression moves.

Lengths are in eye distances, from the point between the eyes; y grows downwards.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from baseline.video import Image

CANVAS, UNIT = 320, 80  # Pixels of the drawing, and of one eye distance in it.
ORIGIN = complex(160, 140)
BACKDROP = 60
_SUBPIXEL = 4
_Y, _X = (np.mgrid[:CANVAS, :CANVAS] - np.array([[[ORIGIN.imag]], [[ORIGIN.real]]])) / UNIT

Field = NDArray[np.float32]


@dataclass(frozen=True)
class Person:
    seed: int
    skin: float
    hair: float
    half_width: float
    hairline: float
    parting: float
    hair_width: float
    hair_length: float
    eye_width: float
    brow_height: float
    brow_weight: float
    nose_length: float
    nose_width: float
    nose_depth: float
    mouth_height: float
    mouth_width: float

    @classmethod
    def invent(cls, rng: np.random.Generator) -> Self:
        nose_length = rng.uniform(0.58, 0.7)
        return cls(
            seed=int(rng.integers(2**32)),
            skin=rng.uniform(130, 205),
            hair=rng.uniform(20, 100),
            half_width=rng.uniform(1.02, 1.2),
            hairline=rng.uniform(1.0, 1.25),
            parting=rng.uniform(-0.25, 0.25),
            hair_width=rng.uniform(0.1, 0.5),
            hair_length=rng.uniform(0.8, 2.2),
            eye_width=rng.uniform(0.2, 0.24),
            brow_height=rng.uniform(0.27, 0.33),
            brow_weight=rng.uniform(0.055, 0.09),
            nose_length=nose_length,
            nose_width=rng.uniform(0.2, 0.27),
            nose_depth=rng.uniform(0.28, 0.4),
            mouth_height=nose_length + rng.uniform(0.39, 0.45),
            mouth_width=rng.uniform(0.35, 0.42),
        )

    @cached_property
    def still(self) -> Image:
        """Hair, neck, shaded skin and nose."""
        head = np.hypot(_X / self.half_width, (_Y - 0.3) / 1.55)
        nose, wing = self.nose_length, self.nose_width
        shade = (
            1
            - 0.3 * head**4
            - 0.3 * _blob(0.45, -0.03, 0.3, 0.17)
            + 0.1 * _blob(0.55, 0.42, 0.3, 0.2)
            + 0.12 * _blob(0, nose - 0.3, 0.09, 0.35)
            - 0.16 * _blob(wing, nose - 0.12, 0.07, 0.17)
            - 0.22 * _blob(0, nose + 0.04, wing, 0.06)
            - 0.55 * _blob(wing / 2, nose, 0.06, 0.035)
        )
        noise = np.random.default_rng(self.seed).normal(size=_X.shape)
        pores, mottle = cv2.GaussianBlur(noise, (0, 0), 2), cv2.GaussianBlur(noise, (0, 0), 8)
        strands = cv2.GaussianBlur(noise, (0, 0), sigmaX=3, sigmaY=14)
        picture = np.full(_X.shape, float(BACKDROP))
        mane = (_Y + 0.1) / np.where(_Y < 0, 1.55, self.hair_length)
        hair = np.hypot(_X / (self.half_width + self.hair_width), mane) < 1
        picture[hair] = (self.hair + 250 * strands)[hair]
        picture[(abs(_X) < 0.65) & (_Y > 1) & (_Y < 2.15)] = 0.6 * self.skin
        face = (head < 1) & (self.hairline > 0.25 * _X**2 + self.parting * _X - _Y)
        picture[face] = (self.skin * shade + 12 * pores + 80 * mottle)[face]
        return np.clip(picture, 0, 255).astype(np.uint8)

    @cached_property
    def depth(self) -> Field:
        """How far each pixel stands out from the plane of the eyes."""
        skull = np.sqrt(np.maximum(0, 1 - (_X / 1.5) ** 2 - ((_Y - 0.3) / 2.2) ** 2))
        nose = self.nose_depth * _blob(0, self.nose_length - 0.1, 0.3, 0.4)
        return np.asarray(skull - 0.93 + nose, np.float32)


def _blob(x: float, y: float, width: float, height: float) -> NDArray[np.float64]:
    """Make a soft spot at (x, y) and its mirror image."""
    return np.asarray(np.exp(-(((abs(_X) - x) / width) ** 2) - ((_Y - y) / height) ** 2))


def curve(start: complex, middle: complex, end: complex) -> list[complex]:
    """Give the parabola through three points."""
    t = np.linspace(-1, 1, 11)
    return list(middle + t * (end - start) / 2 + t**2 * ((start + end) / 2 - middle))


def stroke(picture: Image, points: Sequence[complex], shade: float, width: float) -> None:
    """Draw a line and its mirror image."""
    thickness = max(1, round(width * UNIT))
    cv2.polylines(picture, _both_sides(points), False, shade, thickness, cv2.LINE_AA, _SUBPIXEL)


def fill(picture: Image, points: Sequence[complex], shade: float) -> None:
    """Fill a shape and its mirror image."""
    for outline in _both_sides(points):
        cv2.fillPoly(picture, [outline], shade, cv2.LINE_AA, _SUBPIXEL)


def _both_sides(points: Sequence[complex]) -> list[NDArray[np.int32]]:
    sides = np.array([points, -np.conj(points)]) * UNIT + ORIGIN
    pixels = np.stack([sides.real, sides.imag], axis=-1) * 2**_SUBPIXEL
    return list(pixels.round().astype(np.int32))
