"""The challenge paper's choice of the frames that AU detectors learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from baseline.arrays import Flags, Indices
from baseline.cache import Features
from baseline.learning.examples import Example, Rows
from scorer import Rules

UPPER_FACE = frozenset([*range(1, 8), *range(41, 47)])  # Brows, lids and cheeks; eye closures.


@dataclass(frozen=True)
class TrainingFrames:
    """The frames from which some AUs of one half of the face are learnt."""

    aus: tuple[int, ...]
    upper: bool
    rows: Rows


def training_frames(
    examples: Sequence[Example[Features]],
    rules: Rules,
    aus: Sequence[int],
    feature: str,
    every_frame: bool = False,
) -> Iterator[TrainingFrames]:
    """Yield one set for each half of the face, and another for AUs that speech masks."""
    groups: dict[tuple[bool, tuple[int, ...]], list[int]] = {}
    for au in aus:
        masks = tuple(mask.when for mask in rules.masks if au in mask.drops)
        groups.setdefault((au in UPPER_FACE, masks), []).append(au)
    for (upper, masks), members in groups.items():
        half = [au - 1 for au in aus if (au in UPPER_FACE) == upper]
        features, labels, subjects = [], [], []
        for example in examples:
            masked = example.labels[:, [column - 1 for column in masks]].any(axis=1)
            usable = example.source["found"] & ~masked
            distinct = distinct_frames(example.labels[:, half], usable)
            frames = np.flatnonzero(usable) if every_frame else distinct
            features.append(example.source[feature][frames])
            labels.append(example.labels[frames][:, np.subtract(members, 1)])
            subjects += [example.subject] * len(frames)
        if subjects:
            rows = Rows(np.concatenate(features), np.concatenate(labels), np.array(subjects))
            yield TrainingFrames(tuple(members), upper, rows)


def distinct_frames(labels: Flags, usable: Flags) -> Indices:
    """Find the middle frame of the first usable block of each distinct combination."""
    table = np.column_stack([usable, labels])
    starts = np.flatnonzero(np.r_[True, (table[1:] != table[:-1]).any(axis=1)])
    middles = (starts + np.r_[starts[1:], len(table)] - 1) // 2
    firsts = np.sort(np.unique(table[starts], axis=0, return_index=True)[1])
    return np.array([frame for frame in middles[firsts] if usable[frame]], np.intp)
