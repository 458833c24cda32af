"""The Face Landmarker's three networks.

Points are complex numbers, x + iy, with a pixel's corner at whole numbers.
"""

import threading
import zipfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from baseline.faces.registration import Points
from baseline.methods.landmarks.mesh import BLENDSHAPE_INPUTS, EYE_CORNERS, Mesh
from baseline.methods.landmarks.runtime import load_network
from baseline.video import Image

DETECTOR_SIZE, MESH_SIZE = 128, 256
MARGIN = 1.5  # The mesh network wants the face's box grown by this much.


@dataclass(frozen=True)
class Box:
    """A square in the frame, which may be turned."""

    centre: complex
    side: complex  # Its top edge, from left to right.

    @classmethod
    def around(cls, mesh: Mesh) -> Self:
        points = mesh[:, 0] + 1j * mesh[:, 1]
        low, high = mesh[:, :2].min(axis=0), mesh[:, :2].max(axis=0)
        return cls.levelled(complex(*(low + high) / 2), max(high - low), points[EYE_CORNERS])

    @classmethod
    def levelled(cls, centre: complex, size: float, eyes: Points) -> Self:
        """Make the mesh network's box for a face of that size."""
        return cls(centre, complex(MARGIN * size * np.exp(1j * np.angle(eyes[1] - eyes[0]))))

    def to_frame(self, points: Points, size: int) -> Points:
        """Find where points of the picture cut at that size lie in the frame."""
        return self.centre + self.side * (points / size - (0.5 + 0.5j))

    def cut(self, picture: Image, size: int, border: int = cv2.BORDER_REPLICATE) -> Image:
        step = self.side / size
        origin = self.centre - self.side * (0.5 + 0.5j)
        matrix = [[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cut = cv2.warpAffine(picture, np.array(matrix), (size, size), None, flags, border)
        return np.asarray(cut, np.uint8)


class Networks:
    def __init__(self, model: Path) -> None:
        with zipfile.ZipFile(model) as archive:
            self._detector, self._mesh, self._blendshapes = (
                load_network(archive.read(f"face_{name}.tflite"))
                for name in ("detector", "landmarks_detector", "blendshapes")
            )

    def detect(self, rgb: Image, window: Box) -> list[Box]:
        """Find the faces in a window of the frame, the surest first."""
        picture = window.cut(rgb, DETECTOR_SIZE, cv2.BORDER_CONSTANT)
        offsets, logits = self._detector(picture * np.float32(2 / 255) - 1)
        hits = np.flatnonzero(logits > 0)
        # For each anchor: the box's centre, its width and height, then six points, eyes first.
        pairs = offsets.reshape(-1, 8, 2)[hits] @ np.array([1, 1j])
        places = window.to_frame(pairs[:, [0, 2, 3]] + _anchors()[hits, None], DETECTOR_SIZE)
        sizes = np.maximum(pairs[:, 1].real, pairs[:, 1].imag) * abs(window.side) / DETECTOR_SIZE
        weights, faces = 1 / (1 + np.exp(-logits[hits])), []
        while weights.any():  # Neighbouring anchors see the same face, so they are averaged.
            best = weights.argmax()
            same = abs(places[:, 0] - places[best, 0]) <= abs(sizes[best]) / 2
            place = np.average(places[same], axis=0, weights=weights[same])
            size = np.average(sizes[same], weights=weights[same])
            faces.append(Box.levelled(complex(place[0]), float(size), place[1:]))
            weights[same] = 0
        return faces

    def mesh(self, rgb: Image, box: Box) -> Mesh | None:
        """Place the landmarks on the face in a box; None if it holds no face."""
        points, presence, *_ = self._mesh(box.cut(rgb, MESH_SIZE) * np.float32(1 / 255))
        if presence[0] < 0:
            return None
        x, y, depth = points.reshape(-1, 3).astype(float).T
        placed = box.to_frame(x + 1j * y, MESH_SIZE)
        return np.column_stack([placed.real, placed.imag, depth * abs(box.side) / MESH_SIZE])

    def blendshapes(self, mesh: Mesh) -> NDArray[np.float32]:
        return self._blendshapes(mesh[BLENDSHAPE_INPUTS, :2])[0]


def networks(model: Path) -> Networks:
    """Return this thread's networks, as an interpreter cannot be shared."""
    return _networks_of_thread(model, threading.get_ident())


@cache
def _networks_of_thread(model: Path, thread: int) -> Networks:
    return Networks(model)


@cache
def _anchors() -> Points:
    """Place the detector's anchors: two in each cell of a grid of 16, then six in each of 8."""
    grids = []
    for cells, anchors in ((16, 2), (8, 6)):
        middles = (np.arange(cells) + 0.5) * DETECTOR_SIZE / cells
        grids.append(np.repeat(middles + 1j * middles[:, None], anchors))
    return np.concatenate(grids)
