"""Uniform LBP(8,1) histograms on a 10x10 grid of blocks."""

from functools import cache

import numba
import numpy as np
from numpy.typing import NDArray

from baseline.video import Image

GRID = 10
# Bilinear weights of a diagonal neighbour, 0.70711 pixels away on each axis. As integers they
# decide exact ties exactly, where floating point would round either way.
_CORNER, _SIDE = 70711, 29289


def histograms(face: Image, bins: int = 10) -> NDArray[np.uint16]:
    """Count by block row, block column and bin, flattened. Beyond its edge a face is black."""
    counts = np.zeros((GRID, GRID, bins), np.uint16)
    _count(patterns(face), bin_of_pattern(bins), counts)
    return counts.ravel()


@cache
def bin_of_pattern(bins: int) -> NDArray[np.uint8]:
    """Map patterns to 10 rotation-invariant or 59 oriented bins, in scikit-image's order."""
    table = np.full(256, bins - 1, np.uint8)
    table[0], table[255] = 0, bins - 2
    for ones in range(1, 8):
        arc = (1 << ones) - 1
        for turn in range(8):
            pattern = (arc >> turn | arc << (8 - turn)) & 255
            table[pattern] = ones if bins == 10 else 1 + 8 * (ones - 1) + turn
    return table


def patterns(face: Image) -> Image:
    """Code each pixel: bit k says whether its neighbour at k x 45 degrees is not darker."""
    padded = np.zeros((face.shape[0] + 2, face.shape[1] + 2), np.int32)
    padded[1:-1, 1:-1] = face  # Here, because numba takes seconds to compile this one line.
    codes = np.empty(face.shape, np.uint8)
    _compare(padded, codes)
    return codes


@numba.njit(cache=True, nogil=True)
def _compare(padded: NDArray[np.int32], codes: Image) -> None:
    height, width = codes.shape
    for y in range(height):
        above, row, below = padded[y], padded[y + 1], padded[y + 2]
        for x in range(width):
            centre = row[x + 1]
            east, west = row[x + 2] - centre, row[x] - centre
            north, south = above[x + 1] - centre, below[x + 1] - centre
            codes[y, x] = (
                (east >= 0)
                | (_SIDE * (north + east) + _CORNER * (above[x + 2] - centre) >= 0) << 1
                | (north >= 0) << 2
                | (_SIDE * (north + west) + _CORNER * (above[x] - centre) >= 0) << 3
                | (west >= 0) << 4
                | (_SIDE * (south + west) + _CORNER * (below[x] - centre) >= 0) << 5
                | (south >= 0) << 6
                | (_SIDE * (south + east) + _CORNER * (below[x + 2] - centre) >= 0) << 7
            )


@numba.njit(cache=True, nogil=True)
def _count(codes: Image, bin_of: NDArray[np.uint8], counts: NDArray[np.uint16]) -> None:
    height, width = codes.shape[0] // GRID, codes.shape[1] // GRID
    for y in range(height * GRID):
        row = counts[y // height]
        for x in range(width):
            for block in range(GRID):
                row[block, bin_of[codes[y, block * width + x]]] += 1
