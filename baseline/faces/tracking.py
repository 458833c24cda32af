"""The eyes in every frame of a video: cascades now and then, optical flow in between."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from baseline.faces.detection import FAR, Face, detect_eyes, detect_face
from baseline.faces.flow import carry
from baseline.faces.registration import Eyes, eye_distance
from baseline.video import Image

HELD_FRAMES = 25  # How far back a detection corrects, and so the most frames in memory.
PATIENCE = 50  # Frames that flow may go on for after the cascades stop seeing a face.


@dataclass
class Sighting:
    frame: Image
    eyes: Eyes | None


def follow(frames: Iterable[Image], detect_every: int) -> Iterator[Sighting]:
    """Yield a sighting for each frame. With `detect_every` 1, flow only fills the gaps."""
    tracker = _Tracker(detect_every)
    for frame in frames:
        yield from tracker.add(frame)
    yield from tracker.held


class _Tracker:
    def __init__(self, detect_every: int) -> None:
        self.detect_every = detect_every
        self.held: list[Sighting] = []  # The latest frames, which a detection may still correct.
        self.age = 0  # Frames since the eyes were detected, or since the face was lost.
        self.unconfirmed = 0  # Frames since a cascade saw the face at all.
        self.votes = 0  # How clearly the eyes were seen at that detection.

    def add(self, frame: Image) -> list[Sighting]:
        """Take a frame, and hand back those whose eyes are now final."""
        self.age += 1
        self.unconfirmed += 1
        eyes = None
        if not self.held:
            self.age = 0
        elif (last := self.held[-1]).eyes is not None:
            if self.unconfirmed < PATIENCE + 2 * self.detect_every:
                eyes = carry(last.eyes, last.frame, frame)
            if eyes is None:
                self.age = 0
        self.held.append(Sighting(frame, eyes))
        if eyes is None:
            self._search(frame)
        elif self.age >= self.detect_every or not self.votes:
            self._check(frame, eyes)
        final, self.held = self.held[:-HELD_FRAMES], self.held[-HELD_FRAMES:]
        return final

    def _search(self, frame: Image) -> None:
        if face := detect_face(frame, thorough=self.age % self.detect_every == 0):
            self._restart(face)
            self._track_backwards()

    def _check(self, frame: Image, tracked: Eyes) -> None:
        """Look for the eyes where flow puts them; when that keeps failing, search the frame."""
        face = detect_eyes(frame, tracked) if self.detect_every > 1 else None
        if face is None and self.unconfirmed % self.detect_every == 0 and self._overdue():
            face = detect_face(frame)
        if face is None:
            return
        if abs(face.eyes - tracked).max() > 2 * FAR * eye_distance(tracked):
            if face.votes:
                self._restart(face)
        elif face.votes > self._blink_votes():
            self._correct(tracked, face)
        else:
            self.unconfirmed = 0

    def _overdue(self) -> bool:
        return self.age > self.detect_every or self.detect_every == 1

    def _blink_votes(self) -> float:
        """Give the votes below which eyes count as half shut. It falls, in case they stay so."""
        return self.votes * 0.5 * 0.9 ** max(0, self.age - self.detect_every)

    def _restart(self, face: Face) -> None:
        self.held[-1].eyes = face.eyes
        self.age, self.unconfirmed, self.votes = 0, 0, face.votes

    def _correct(self, tracked: Eyes, face: Face) -> None:
        """Spread flow's drift over the frames since the last detection, so that nothing jumps."""
        drift = (face.eyes - tracked) / (tracked[1] - tracked[0])
        since = self.held[-self.age - 1 :]
        # A much fainter last detection was more likely wrong than the flow since.
        first_share = max(0, 1 - 2 * self.votes / face.votes)
        for sighting, share in zip(since, np.linspace(first_share, 1, len(since)), strict=True):
            if (eyes := sighting.eyes) is not None:
                sighting.eyes = eyes + share * drift * (eyes[1] - eyes[0])
        self._restart(face)

    def _track_backwards(self) -> None:
        for later, earlier in pairwise(reversed(self.held)):
            if later.eyes is None or earlier.eyes is not None:
                break
            earlier.eyes = carry(later.eyes, later.frame, earlier.frame)
