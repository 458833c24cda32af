"""Made-up labels with the video and subject counts of FERA 2011, and systems to guess them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import scorer
from app.core.formats import csv_table

SIZES = {"au": {"train": 87, "test": 71}, "emotion": {"train": 155, "test": 134}}
# Seven subjects in training, and six in the test set, of whom three are unseen.
_SUBJECTS = {"train": range(1, 8), "test": range(5, 11)}
_SPELL = 8
Labels = Mapping[str, Any]


def write_dataset(folder: Path, rng: np.random.Generator, stretch: int = 1) -> dict[str, Labels]:
    """Labels only, for videos `stretch` times as long as FERA's. Returns the test labels."""
    hidden: dict[str, Labels] = {}
    for kind, sizes in SIZES.items():
        rows = []
        for split, size in sizes.items():
            labels = {f"{split}_{n:03d}": _made_up(kind, rng, stretch) for n in range(1, size + 1)}
            for number, (video, value) in enumerate(labels.items()):
                name, content = scorer.label_file(video, value)
                (folder / kind / split / video).mkdir(parents=True)
                (folder / kind / split / video / name).write_bytes(content)
                subjects = _SUBJECTS[split]
                rows.append((video, f"s{subjects[number % len(subjects)]}", split))
        hidden[kind] = labels
        (folder / kind / "subjects.csv").write_bytes(csv_table(("video", "subject", "split"), rows))
    return hidden


def guesses(truth: Labels, skill: float, rng: np.random.Generator) -> Labels:
    """What a system would say that is right about `skill` of the time and guesses otherwise."""
    guessed = {}
    for video, value in truth.items():
        if isinstance(value, str):
            guessed[video] = value if rng.random() < skill else _made_up("emotion", rng)
        else:
            knows = _spells(len(value), skill, rng)
            guessed[video] = np.where(knows, value, _frames(len(value), rng))
    return guessed


def _made_up(kind: str, rng: np.random.Generator, stretch: int = 1) -> Any:
    if kind == "emotion":
        return str(rng.choice(scorer.default_protocol(kind).classes))
    return _frames(int(rng.integers(40, 91)) * stretch, rng)


def _frames(count: int, rng: np.random.Generator) -> Any:
    rates = np.zeros(50)
    coded = [int(name[2:]) - 1 for name in scorer.default_protocol("au").classes] + [49]
    rates[coded] = [0.3, 0.3, 0.35, 0.4, 0.4, 0.3, 0.55, 0.1, 0.25, 0.12, 0.6, 0.3, 0.3]
    return _spells(count, rates, rng)


def _spells(count: int, rate: Any, rng: np.random.Generator) -> Any:
    """Frames x 50 of true and false, in runs, as faces hold an expression for a while."""
    return np.repeat(rng.random((count // _SPELL + 1, 50)) < rate, _SPELL, axis=0)[:count]
