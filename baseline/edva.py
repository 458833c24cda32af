"""EDVA: the extremes of displacement, velocity and acceleration of each channel of a video."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from baseline.arrays import Floats
from baseline.channels import Channels

WINDOWS = (4, 8, 16)
_EXTREMES = (("max", "mean"), ("max", "slope"), ("max", "acceleration"), ("min", "acceleration"))

# The name of each of a channel's 14 numbers, and whether it is a mean, slope or acceleration.
MEASURES = ("mean", "slope", *(f"{end} {kind} {w}" for w in WINDOWS for end, kind in _EXTREMES))
KINDS = ("mean", "slope", *(kind for _ in WINDOWS for _, kind in _EXTREMES))

Measures = dict[str, Floats]  # One video's `MEASURES`, by channel.


def edva(channels: Channels) -> Measures:
    """Give the EDVA of every channel; nothing if no frame has a face.

    The whole-video mean and slope are fitted to the frames with a face, at their true positions,
    so a long gap adds no weight. Windows slide from the first face to the last, with gaps bridged
    by straight lines, so that slopes stay per frame however many frames a tool skipped.
    """
    seen = channels.frames[channels.has_face]
    if not len(seen):
        return {}
    names = list(channels.series)
    signals = channels.at(np.arange(seen[0], seen[-1] + 1), names)
    whole = signals[:, seen - seen[0]] @ _fit_weights(seen)[:2].T
    table = np.column_stack([whole, *(_extremes(signals, width) for width in WINDOWS)])
    return dict(zip(names, table, strict=True))


def table_of(videos: Sequence[Measures], names: Sequence[str]) -> Floats:
    """Give a row for each video, with each named channel's measures in turn, or else NaN."""
    lacking = np.full(len(MEASURES), np.nan)
    return np.array([np.ravel([video.get(name, lacking) for name in names]) for video in videos])


def _extremes(signals: Floats, width: int) -> Floats:
    width = min(width, signals.shape[1])
    fits = _window_weights(width) @ sliding_window_view(signals, width, axis=1).mT
    return np.column_stack([fits.max(axis=2), fits[:, 2].min(axis=1)])


@cache
def _window_weights(width: int) -> Floats:
    return _fit_weights(np.arange(width))


def _fit_weights(frames: np.ndarray) -> Floats:
    """Give three rows whose products with a signal are its mean, slope and acceleration.

    They are the orthogonal polynomials of the frames (the third only of evenly spaced ones), each
    over its squared length. One frame has no slope and two have no acceleration: those rows are 0.
    """
    time = frames - frames.mean()
    basis = np.stack([np.ones_like(time), time, (time**2 - np.mean(time**2)) / 2])
    lengths = np.sum(basis**2, axis=1, keepdims=True)
    weights: Floats = basis / np.where(lengths > 0, lengths, 1)
    return weights
