"""What a drawn person does over time: action units, speech, blinks and head motion."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from baseline.synth.drawing import Expression, Pose

AUS = (1, 2, 4, 5, 6, 7, 9, 10, 12, 15, 17, 18, 25, 26)
DRAWN_AUS = (*AUS, 14, 23, 24)  # Other challenges score these too.
BLINK, SPEECH, COLUMNS = 45, 50, 50
RAMP = 3  # Frames from rest to full intensity.

Signal = NDArray[np.float64]


@dataclass(frozen=True)
class Manner:
    """The AUs that go with an emotion, and how the head moves."""

    aus: tuple[int, ...] = ()
    sway: tuple[float, float, float] = (8, 7, 6)  # Degrees of yaw, pitch and roll.
    period: float = 36  # Frames.
    droop: float = 0  # Degrees of pitch gained over the video.
    approach: float = 0  # Growth of the face over the video.


MANNERS = {
    "anger": Manner((4, 7, 10, 9), (5, 9, 3), period=18, approach=0.1),
    "fear": Manner((1, 2, 5, 25), (10, 4, 3), period=20, approach=-0.1),
    "joy": Manner((6, 12, 25), (6, 5, 9), period=26),
    "relief": Manner((2, 18, 26), (5, 4, 4), period=44, droop=-12),
    "sadness": Manner((1, 4, 15, 17), (5, 3, 3), period=52, droop=12),
}


@dataclass(frozen=True)
class Performance:
    expressions: list[Expression]
    poses: list[Pose]


def staged(
    levels: dict[int, Signal], rng: np.random.Generator, size: tuple[int, int]
) -> Performance:
    """Show the given AUs, with a blink and some head motion."""
    frames = len(levels[AUS[0]])
    levels = levels | {BLINK: episode(rng, frames, 4) * (rng.random() < 0.5)}
    expressions: list[Expression] = [
        {au: level[frame] for au, level in levels.items()} for frame in range(frames)
    ]
    return Performance(expressions, _head_motion(rng, frames, size, Manner()))


def perform(
    rng: np.random.Generator, frames: int, size: tuple[int, int], emotion: str | None
) -> tuple[Performance, NDArray[np.bool_]]:
    """Act a video for FERA's tracks, and code it in FERA's 50 columns.

    An emotion shows most of its AUs and a few others. Without one, AUs come at random.
    """
    manner = MANNERS[emotion] if emotion else Manner()
    levels = {}
    for au in AUS:
        chance, span = (0.15 if emotion else 0.6), rng.uniform(0.25, 0.6)
        if au in manner.aus:
            chance, span = 0.85, rng.uniform(0.7, 1)
        levels[au] = episode(rng, frames, span * frames) * (rng.random() < chance)
    levels[25] = np.maximum(levels[25], levels[26])
    levels[BLINK] = episode(rng, frames, 4) * (rng.random() < 0.5)
    levels[SPEECH] = episode(rng, frames, 0.25 * frames)

    labels = np.zeros((frames, COLUMNS), bool)
    for au, level in levels.items():
        labels[:, au - 1] = level > 0.5
    speaking = labels[:, SPEECH - 1]
    syllables = np.sin(np.arange(frames) * rng.uniform(0.45, 0.65)) ** 2
    for au, opening in ((25, syllables), (26, 0.6 * syllables)):
        levels[au] = np.where(speaking, opening, levels[au])
        labels[speaking, au - 1] = False

    strength = {au: 1 if au == BLINK else rng.uniform(0.8, 1) for au in levels}
    expressions: list[Expression] = [
        {au: strength[au] * level[frame] for au, level in levels.items()} for frame in range(frames)
    ]
    return Performance(expressions, _head_motion(rng, frames, size, manner)), labels


def episode(rng: np.random.Generator, frames: int, length: float) -> Signal:
    """Rise from 0 to 1 and fall again, above one half for `length` frames.

    It wraps round the video's ends, so that a frame's position says nothing about its labels.
    """
    from_peak = abs((np.arange(frames) + rng.uniform(0, frames)) % frames - frames / 2)
    return np.asarray(np.clip((length / 2 - from_peak) / RAMP + 0.5, 0, 1))


def _head_motion(
    rng: np.random.Generator, frames: int, size: tuple[int, int], manner: Manner
) -> list[Pose]:
    def wave(amplitude: float) -> Signal:
        turns = np.arange(frames) / (manner.period * rng.uniform(0.8, 1.25)) + rng.random()
        return np.asarray(amplitude * rng.uniform(0.7, 1.3) * np.sin(2 * np.pi * turns))

    width, height = size
    progress = np.linspace(-0.5, 0.5, frames)
    yaw, pitch, roll = (wave(sway) + rng.normal(0, 1.5) for sway in manner.sway)
    pitch += manner.droop * progress
    distance = height * rng.uniform(0.16, 0.19) * (1 + manner.approach * progress + wave(0.01))
    centre = complex(width / 2, 0.42 * height) + height * (wave(0.03) + 1j * wave(0.015))
    return [Pose(*values) for values in zip(yaw, pitch, roll, distance, centre, strict=True)]
