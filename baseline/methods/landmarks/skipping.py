"""Measuring a whole video while running the networks on only some of its frames.

Every nth frame is measured. A frame between two of those is interpolated if its face looks like a
blend of theirs. Otherwise it is measured too, as in a blink.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from baseline.methods.landmarks.measuring import Face, FaceMeter
from baseline.methods.landmarks.networks import Box
from baseline.video import Frame

STRIDE = 8
TOLERANCE = 0.5  # The largest local difference from a blend, over the face's contrast.
THUMBNAIL = 32


@dataclass(frozen=True)
class _Measured:
    frame: Frame
    face: Face | None


def follow(
    frames: Iterable[Frame], meter: FaceMeter, stride: int = STRIDE
) -> Iterator[tuple[Frame, Face | None]]:
    """Yield each frame with its face, in order. With a `stride` of 1, every frame is measured."""
    last = None
    for *between, frame in _stretches(frames, stride):
        current = _Measured(frame, meter.measure(frame.rgb()))
        if last:
            yield from zip(between, _fill(last, between, current, meter), strict=True)
        yield frame, current.face
        last = current


def _stretches(frames: Iterable[Frame], stride: int) -> Iterator[list[Frame]]:
    """Yield the first frame alone, and then `stride` frames at a time."""
    stretch = []
    for number, frame in enumerate(frames):
        stretch.append(frame)
        if number % stride == 0:
            yield stretch
            stretch = []
    if stretch:
        yield stretch


def _fill(
    start: _Measured, between: Sequence[Frame], end: _Measured, meter: FaceMeter
) -> Sequence[Face | None]:
    """Find the faces between two measured frames, halving the stretch until blends will do."""
    if not between or not (start.face or end.face):
        return [None] * len(between)
    if blends := _blends(start, between, end):
        return blends
    half = len(between) // 2
    middle = _Measured(between[half], meter.measure(between[half].rgb()))
    before = _fill(start, between[:half], middle, meter)
    return [*before, middle.face, *_fill(middle, between[half + 1 :], end, meter)]


def _blends(start: _Measured, between: Sequence[Frame], end: _Measured) -> list[Face] | None:
    """Interpolate the faces between two measured frames.

    Give None if some frame does not look like a blend of those two, and so must be measured.
    """
    first, last = start.face, end.face
    if first is None or last is None:
        return None
    origin = _thumbnail(start.frame, first.box)
    change = _thumbnail(end.frame, last.box) - origin
    faces = []
    for number, frame in enumerate(between, 1):
        time = number / (len(between) + 1)
        box = Box(
            first.box.centre + time * (last.box.centre - first.box.centre),
            first.box.side + time * (last.box.side - first.box.side),
        )
        difference = _thumbnail(frame, box) - origin
        # The head moves evenly, but an expression may change at any moment of the stretch.
        share = float(np.clip(np.vdot(difference, change) / (np.vdot(change, change) + 1e-6), 0, 1))
        if cv2.blur(abs(difference - share * change), (3, 3)).max() > TOLERANCE:
            return None
        eyes = first.eyes + time * (last.eyes - first.eyes)
        faces.append(Face(box, eyes, first.channels + share * (last.channels - first.channels)))
    return faces


def _thumbnail(frame: Frame, box: Box) -> NDArray[np.float32]:
    """Cut out the inner face, small and with its brightness and contrast evened out."""
    inner = Box(box.centre, box.side * 0.55).cut(frame.gray(), 2 * THUMBNAIL)
    small = cv2.resize(inner, (THUMBNAIL, THUMBNAIL), interpolation=cv2.INTER_AREA)
    mean, deviation = cv2.meanStdDev(small)
    return np.asarray((small - mean.item()) / (deviation.item() + 1), np.float32)
