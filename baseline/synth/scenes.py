"""Performances and labels for any kind of track.

Each target or class has a cue, which is a few AUs. Its label is how strongly the cue is shown.
"""

from itertools import combinations
from typing import Any

import numpy as np

import scorer
from baseline.arrays import Array, Floats
from baseline.synth.acting import DRAWN_AUS, MANNERS, Performance, episode, staged

FRAME_RATE = 25
_CLEAREST_AUS = (12, 1, 26, 4, 2, 18, 15, 10)
_CUES = {emotion: manner.aus for emotion, manner in MANNERS.items()} | {
    "neutral": (),
    "disgust": (9, 10, 15),
    "surprise": (1, 2, 26),
    "valence": (6, 12),
    "arousal": (1, 2, 5),
    "pain": (4, 7, 9, 10),
    **{f"au{au}": (au,) for au in DRAWN_AUS},
}
_SYNONYMS = {"angry": "anger", "happy": "joy", "happiness": "joy", "positive": "joy"}
_SYNONYMS |= {"sad": "sadness", "negative": "sadness", "worried": "fear"}


def scene(
    rules: scorer.Rules, rng: np.random.Generator, frames: int, size: tuple[int, int], role: int
) -> tuple[Performance, Any]:
    """Act one video, and label it as `scorer.make_truth` takes it. Classes go round by `role`."""
    subtasks = list(rules.by_subtask.values()) or [rules]
    strengths = [_strengths(subtask, rng, frames, role) for subtask in subtasks]
    levels = {au: np.zeros(frames) for au in DRAWN_AUS}
    cues = _cues(tuple(name for subtask in subtasks for name in subtask.classes))
    for cue, strength in zip(cues, np.hstack(strengths).T, strict=True):
        for au in cue:
            levels[au] = np.maximum(levels[au], strength)
    if rules.has_events:
        return staged(levels, rng, size), _events(rules, strengths[0])
    by_subtask = [_labels(subtask, own) for subtask, own in zip(subtasks, strengths, strict=True)]
    for subtask, own in zip(subtasks, by_subtask, strict=True):
        if rules.unit == "frame" and subtask.missing is not None:
            own[rng.random(frames) < 0.03] = subtask.missing
    labels = np.column_stack(by_subtask) if rules.has_subtasks else by_subtask[0]
    if rules.unit == "video":
        return staged(levels, rng, size), labels[0]
    if rules.frame_seconds:
        rows = np.arange(0, frames - 1, rules.frame_seconds * FRAME_RATE)
        labels = labels[np.rint(rows).astype(int)]
    return staged(levels, rng, size), labels


def _cues(names: tuple[str, ...]) -> list[tuple[int, ...]]:
    """Give a name its usual AUs if it has any, and otherwise some that no other name has."""
    known = [_CUES.get(_SYNONYMS.get(name.lower(), name.lower())) for name in names]
    taken = {au for cue in known for au in cue or ()}
    aus = sorted(_CLEAREST_AUS, key=lambda au: au in taken)
    spare = (cue for size in range(1, 9) for cue in combinations(aus, size) if cue not in known)
    return [next(spare, ()) if cue is None else cue for cue in known]


def _strengths(rules: scorer.Rules, rng: np.random.Generator, frames: int, role: int) -> Floats:
    """Choose how strongly each cue is shown, as frames x classes, from 0 to 1."""
    count = len(rules.classes)
    if rules.values == "class":
        turns = 3 if rules.unit == "frame" else 1
        shown = (role + np.arange(frames) * turns // frames) % count
        return np.asarray(np.eye(count)[np.roll(shown, rng.integers(frames))] * rng.uniform(0.8, 1))
    if rules.has_events:  # None, one or two, each within its own half of the video.
        strengths, half = np.zeros((frames, count)), frames // 2
        for turn, start in enumerate(rng.permutation([0, half])[: role % 3]):
            length = int(rng.integers(half // 3, 2 * half // 3))
            onset = start + int(rng.integers(1, half - length))
            strengths[onset : onset + length, (role // 3 + turn) % count] = rng.uniform(0.8, 1)
        return strengths
    peaks = rng.random(count)
    if rules.values == "binary":
        peaks = (peaks < 0.6).astype(float)
    if rules.unit == "video":
        return np.tile(peaks, (frames, 1))
    lengths = rng.uniform(0.25, 0.45, count) * frames
    return np.column_stack([episode(rng, frames, length) for length in lengths]) * peaks


def _events(rules: scorer.Rules, strengths: Floats) -> list[tuple[Any, ...]]:
    edges = np.flatnonzero(np.diff(strengths.any(axis=1), prepend=False, append=False))
    events = [
        (start + 1, end, rules.classes[strengths[start].argmax()])
        for start, end in edges.reshape(-1, 2).tolist()
    ]
    return [event if rules.classes[1:] else event[:2] for event in events]


def _labels(rules: scorer.Rules, strengths: Floats) -> Array:
    if rules.values == "class":
        numbers = list(rules.class_numbers)
        names = numbers if len(numbers) == len(rules.classes) else rules.classes
        return np.asarray(np.array(names)[strengths.argmax(axis=1)])
    if rules.range:
        low, high = rules.range
        return np.asarray(np.round(low + (high - low) * strengths, 0 if rules.aus else 3))
    labels = np.zeros((len(strengths), rules.width), int)
    labels[:, rules.scored_columns] = np.where(strengths > 0.5, rules.active_from or 1, 0)
    return labels
