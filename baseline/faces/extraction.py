"""What the extractors that find the eyes with Haar cascades have in common."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import numpy as np

from baseline.arrays import Array, Flags
from baseline.errors import BaselineError
from baseline.faces.registration import GABOR_FACE, NO_EYES, Eyes, Points
from baseline.faces.tracking import Sighting, follow
from baseline.video import Clip, Image, gray_frames

TRACKING_VERSION = 1  # Increase it whenever the same frames would give other eye positions.

Measure = TypeVar("Measure")


def haar_key(detect_every: int) -> str:
    return f"haar{TRACKING_VERSION}-every{detect_every}"


def sightings(clip: Clip, detect_every: int, eyes: Points | None = None) -> Iterator[Sighting]:
    """Yield each frame with its eyes, which are searched for unless they are given."""
    if clip.side:
        raise BaselineError(
            f"{clip.path} has labels for two people, but the papers' methods follow only the "
            "largest face. Use --method landmarks."
        )
    if eyes is None:
        return follow(gray_frames(clip.path), detect_every)
    return known_sightings(clip.path, eyes)


def known_sightings(video: Path, eyes: Points) -> Iterator[Sighting]:
    for frame, pair in zip(gray_frames(video), eyes, strict=True):
        yield Sighting(frame, pair if np.isfinite(pair[0]) else None)


def measure_faces(
    seen: Iterator[Sighting], measure: Callable[[Image, Eyes], Measure]
) -> tuple[list[Measure], dict[str, Array]]:
    """Measure each frame that has a face. Also return `eyes`, `found` and the first `face`."""
    places, measures, first = [], [], None
    for sighting in seen:
        places.append(NO_EYES if sighting.eyes is None else sighting.eyes)
        if sighting.eyes is not None:
            measures.append(measure(sighting.frame, sighting.eyes))
            if first is None:
                first = GABOR_FACE.cut(sighting.frame, sighting.eyes)
    return measures, face_arrays(np.array(places), first)


def face_arrays(eyes: Points, first_face: Image | None) -> dict[str, Array]:
    face = GABOR_FACE.blank() if first_face is None else first_face
    return {"eyes": eyes, "found": np.isfinite(eyes[:, 0]), "face": face}


def for_every_frame(rows: Array, found: Flags) -> Array:
    """Spread the rows of the frames with a face: any other frame gets the nearest one's."""
    if found.all():
        return rows
    places = np.flatnonzero(found)
    return rows[np.searchsorted((places[:-1] + places[1:]) / 2, np.arange(len(found)))]
