"""Measuring the face in one frame."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from baseline.faces.registration import Eyes
from baseline.methods.landmarks.mesh import IRISES, head_pose
from baseline.methods.landmarks.networks import Box, Networks
from baseline.video import Image


@dataclass(frozen=True)
class Face:
    box: Box
    eyes: Eyes
    channels: NDArray[np.float64]  # The blendshapes, then the pose.


class FaceMeter:
    """Measures one person of a video: the largest face at first, and then the nearest to it."""

    def __init__(self, networks: Networks, side: str | None = None) -> None:
        self.networks = networks
        self.side = side  # "left" or "right" picks one of two people.
        self.last: Box | None = None

    def measure(self, rgb: Image) -> Face | None:
        for box in self._candidates(rgb):
            if (mesh := self.networks.mesh(rgb, box)) is not None:
                self.last = Box.around(mesh)
                # Pixels are counted from their middles everywhere else.
                eyes = mesh[IRISES, 0] + 1j * mesh[IRISES, 1] - (0.5 + 0.5j)
                channels = np.concatenate([self.networks.blendshapes(mesh), head_pose(mesh)])
                return Face(self.last, eyes, channels)
        return None

    def _candidates(self, rgb: Image) -> Iterator[Box]:
        """Yield the boxes that may hold the person, the likeliest first."""
        height, width = rgb.shape[:2]
        whole = Box(complex(width, height) / 2, max(width, height))
        if last := self.last:
            # The detector misses a face that fills little of its window.
            close = Box(last.centre, 4 * abs(last.side))
            faces = self.networks.detect(rgb, min(whole, close, key=_size))
            yield from (f for f in faces if abs(f.centre - last.centre) < _size(last) / 2)
            yield last  # The mesh follows a turned or half-hidden face further than the detector.
        if not self.side:
            yield from sorted(self.networks.detect(rgb, whole), key=_size, reverse=True)
        faces = [f for window in _tiles(width, height) for f in self.networks.detect(rgb, window)]
        if self.side:
            faces = _on_side(faces, self.side, width)
        yield from sorted(faces, key=_size, reverse=True)


def _size(box: Box) -> float:
    return abs(box.side)


def _tiles(width: int, height: int) -> list[Box]:
    """Cover the frame with overlapping windows of half its length."""
    side = max(width, height) / 2
    across, down = (
        np.linspace(side / 2, length - side / 2, max(1, round(2 * length / side - 0.6)))
        for length in (width, height)
    )
    return [Box(complex(x, y), side) for x in across for y in down]


def _on_side(faces: list[Box], side: str, width: int) -> list[Box]:
    """Keep the faces on one side of the middle between the people, or else of the frame."""
    places = [face.centre.real for face in faces]
    middle = width / 2
    if faces and np.ptp(places) > max(map(_size, faces)) / 2:
        middle = (min(places) + max(places)) / 2
    return [face for face in faces if (face.centre.real < middle) == (side == "left")]
