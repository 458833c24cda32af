"""One frame: an expression drawn on a person's face, and the head posed before the camera."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import cv2
import numpy as np

from baseline.synth.people import BACKDROP, CANVAS, ORIGIN, UNIT, Person, curve, fill, stroke
from baseline.video import Image

Expression = Mapping[int, float]  # Intensity from 0 to 1, by AU.

_ROWS, _COLUMNS = np.mgrid[:CANVAS, :CANVAS].astype(np.float32)
_CIRCLE = np.exp(2j * np.pi * np.arange(16) / 16)

# The furrows of each AU on the face's right half: where they hang from, and three points of each.
_FURROWS: dict[int, tuple[str, list[tuple[complex, complex, complex]]]] = {
    1: ("eyes", [(-0.66j, 0.12 - 0.66j, 0.26 - 0.62j), (-0.56j, 0.1 - 0.56j, 0.2 - 0.54j)]),
    2: ("eyes", [(0.4 - 0.6j, 0.6 - 0.65j, 0.8 - 0.56j), (0.4 - 0.7j, 0.6 - 0.75j, 0.8 - 0.66j)]),
    4: ("eyes", [(0.09 - 0.42j, 0.06 - 0.25j, 0.09 - 0.08j)]),
    6: ("eyes", [(0.8 + 0.02j, 0.9, 1 - 0.05j), (0.3 + 0.24j, 0.6 + 0.32j, 0.92 + 0.17j)]),
    7: ("eyes", [(0.28 + 0.1j, 0.5 + 0.14j, 0.72 + 0.1j)]),
    9: ("eyes", [(0.02 + 0.08j, 0.1 + 0.12j, 0.17 + 0.22j)]),
    10: ("nose", [(0.24 - 0.2j, 0.4 - 0.06j, 0.46 + 0.14j)]),
    12: ("mouth", [(0.56 - 0.32j, 0.68 - 0.14j, 0.64 + 0.08j)]),
    14: ("mouth", [(0.5 - 0.1j, 0.54, 0.5 + 0.1j)]),
    15: ("mouth", [(0.46 + 0.1j, 0.53 + 0.24j, 0.52 + 0.42j)]),
    17: ("chin", [(0.24j, 0.14 + 0.26j, 0.27 + 0.35j), (0.35j, 0.07 + 0.36j, 0.14 + 0.4j)]),
    18: (
        "mouth",
        [(0.08 - 0.12j, 0.1 - 0.19j, 0.12 - 0.26j), (0.2 - 0.1j, 0.26 - 0.15j, 0.3 - 0.2j)],
    ),
}


@dataclass(frozen=True)
class Pose:
    """Degrees: yaw to the image's right, pitch downwards, roll clockwise."""

    yaw: float
    pitch: float
    roll: float
    eye_distance: float  # Pixels, when facing the camera.
    centre: complex


def draw(person: Person, expression: Expression, pose: Pose, size: tuple[int, int]) -> Image:
    face, expression = person.still.copy(), defaultdict(float, expression)
    _furrows(face, person, expression)
    _eyes(face, person, expression)
    _mouth(face, person, expression)
    return _photograph(
        np.asarray(cv2.GaussianBlur(face, (5, 5), 0.9), np.uint8), person, pose, size
    )


def _furrows(face: Image, person: Person, au: Expression) -> None:
    mouth = person.mouth_height
    heights = {"eyes": 0, "nose": person.nose_length, "mouth": mouth, "chin": mouth + 0.2 * au[26]}
    for number, (anchor, lines) in _FURROWS.items():
        if au[number] <= 0.2:
            continue
        for line in lines:
            points = [point + 1j * heights[anchor] for point in curve(*line)]
            stroke(face, points, person.skin * (0.9 - 0.35 * au[number]), 0.025)


def _eyes(face: Image, person: Person, au: Expression) -> None:
    brow = -1j * (person.brow_height - 0.07 * au[4])
    inner = 0.2 - 0.04 * au[4] + brow - 0.13j * au[1]
    middle = 0.52 + brow - 1j * (0.06 + 0.04 * au[1] + 0.09 * au[2])
    outer = 0.82 + brow - 0.13j * au[2]
    stroke(face, curve(inner, middle, outer), 0.7 * person.hair, person.brow_weight)

    left, right = 0.5 - person.eye_width, 0.5 + person.eye_width
    lower = 0.075 - 0.03 * au[7] - 0.01 * au[6]
    upper = (0.09 + 0.04 * au[5] - 0.02 * au[7]) * (1 - au[45]) - lower * au[45]
    lid = curve(left, 0.5 - 1j * upper, right)
    opening, eyeball = np.zeros_like(face), np.full_like(face, min(225, int(person.skin) + 15))
    fill(opening, lid + curve(right, 0.5 + 1j * lower, left), 255)
    fill(eyeball, list(0.5 + 0.1 * _CIRCLE), 55)
    fill(eyeball, list(0.5 + 0.05 * _CIRCLE), 15)
    np.copyto(face, eyeball, where=opening > 127)
    stroke(face, lid, 35, 0.025)
    stroke(face, curve(left - 0.05j, 0.5 - 0.16j, right - 0.04j), person.skin * 0.55, 0.01)


def _mouth(face: Image, person: Person, au: Expression) -> None:
    middle = 1j * person.mouth_height
    width = person.mouth_width + 0.13 * au[12] - 0.15 * au[18] + 0.05 * au[14] - 0.08 * au[23]
    corner = middle + width + 1j * (0.11 * au[15] - 0.13 * au[12] + 0.04 * au[26])
    top = middle - 1j * (0.035 * au[25] + 0.04 * au[10])
    bottom = top + 1j * (0.1 * au[25] + 0.18 * au[26])
    lip = 1j * (0.075 + 0.04 * au[18] - 0.015 * au[23] - 0.05 * au[24])

    def between(upper: complex, lower: complex) -> list[complex]:
        other = -corner.conjugate()
        return curve(other, upper, corner) + curve(corner, lower, other)

    fill(face, between(top - lip, bottom + 1.3 * lip), person.skin * 0.62)
    fill(face, between(top, bottom), 25)
    if au[25] > 0.2:
        fill(face, between(top, top + 0.07j * au[25]), 225)
    stroke(face, between(top, bottom), 35, 0.015)


def _photograph(face: Image, person: Person, pose: Pose, size: tuple[int, int]) -> Image:
    """Turn the relief about the eyes, then roll, scale and place it in the frame."""
    yaw, pitch = np.radians([pose.yaw, pose.pitch]).tolist()
    flat_x = (_COLUMNS - ORIGIN.real) / np.float32(np.cos(yaw)) + ORIGIN.real
    flat_y = (_ROWS - ORIGIN.imag) / np.float32(np.cos(pitch)) + ORIGIN.imag
    right, down = np.float32(UNIT * np.tan(yaw)), np.float32(UNIT * np.tan(pitch))
    # The depth seen at a pixel depends on where the pixel came from, so look it up twice.
    depth = person.depth
    seen = cv2.remap(depth, flat_x - right * depth, flat_y - down * depth, cv2.INTER_LINEAR)
    sources = (np.asarray(flat - shift * seen) for flat, shift in ((flat_x, right), (flat_y, down)))
    turned = cv2.remap(face, next(sources), next(sources), cv2.INTER_LINEAR, borderValue=BACKDROP)
    place = cv2.getRotationMatrix2D(
        (ORIGIN.real, ORIGIN.imag), -pose.roll, pose.eye_distance / UNIT
    )
    shift = pose.centre - ORIGIN
    matrix = np.add(place, [[0, 0, shift.real], [0, 0, shift.imag]])
    return np.asarray(cv2.warpAffine(turned, matrix, size, borderValue=BACKDROP), np.uint8)
