"""Made-up labels for any track, and systems to guess them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import scorer
from app.core.formats import csv_table

# The video counts of FERA 2011.
SIZES = {"au": {"train": 87, "test": 71}, "emotion": {"train": 155, "test": 134}}
# Seven subjects in training, and six in the test set, of whom three are unseen.
_SUBJECTS = {"train": range(1, 8), "val": range(1, 8), "test": range(5, 11)}
_VIEWS = ("front", "left", "right")
_SPELL = 8
_AU_RATES = (0.3, 0.3, 0.35, 0.4, 0.4, 0.3, 0.55, 0.1, 0.25, 0.12, 0.6, 0.3)
Labels = Mapping[str, Any]


def write_dataset(folder: Path, rng: np.random.Generator, stretch: int = 1) -> dict[str, Labels]:
    """Writes FERA 2011's two tracks, with videos `stretch` times as long as its own."""
    return {
        slug: write_track(folder / slug, scorer.preset(slug), sizes, rng, stretch)
        for slug, sizes in SIZES.items()
    }


def write_track(
    folder: Path,
    rules: scorer.Rules,
    sizes: Mapping[str, int],
    rng: np.random.Generator,
    stretch: int = 1,
) -> Labels:
    """Writes labels and subjects without media, and returns the test labels."""
    rows, by_split = [], {}
    for split, size in sizes.items():
        labels = by_split[split] = {
            f"{split}_{number:03d}": _with_gaps(rules, _made_up(rules, rng, stretch), rng)
            for number in range(1, size + 1)
        }
        for video, name, content in scorer.label_files(scorer.make_truth(rules, labels)):
            (folder / split / video).mkdir(parents=True, exist_ok=True)
            (folder / split / video / name).write_bytes(content)
        subjects = _SUBJECTS[split]
        for number, video in enumerate(labels):
            views = [_VIEWS[number % len(_VIEWS)] for _ in rules.breakdowns]
            rows.append((video, f"s{subjects[number % len(subjects)]}", split, *views))
    header = ("video", "subject", "split", *rules.breakdowns)
    (folder / "subjects.csv").write_bytes(csv_table(header, rows))
    return by_split["test"]


def guesses(
    truth: Labels, skill: float, rng: np.random.Generator, rules: scorer.Rules | None = None
) -> Labels:
    """Makes what a system would say that is right about `skill` of the time.

    Without `rules`, the labels are those of one of FERA 2011's tracks.
    """
    is_words = isinstance(next(iter(truth.values())), str)
    rules = rules or scorer.preset("emotion" if is_words else "au")
    return {video: _guess(rules, labels, skill, rng) for video, labels in truth.items()}


def _guess(rules: scorer.Rules, labels: Any, skill: float, rng: np.random.Generator) -> Any:
    if rules.has_events:
        alarms = [event for event in _events(rules, rng) if rng.random() >= skill]
        return [event for event in labels if rng.random() < skill] + alarms
    if rules.has_subtasks:
        subtasks = zip(rules.by_subtask.values(), _split(rules, labels), strict=True)
        return _joined(rules, [_guess(own, cells, skill, rng) for own, cells in subtasks])
    if isinstance(labels, str):
        return labels if rng.random() < skill else _made_up(rules, rng)
    rows = len(labels) if rules.unit == "frame" else 1
    right = np.reshape(labels, (rows, rules.width))
    knows = (_spells(rows, rules.width, rng) < skill) & (right != rules.missing)
    guessed = np.where(knows, right, _rows(rules, rows, rng))
    if rules.active_from:
        guessed = guessed >= rules.active_from
    return guessed.reshape(np.shape(labels))


def _made_up(rules: scorer.Rules, rng: np.random.Generator, stretch: int = 1) -> Any:
    if rules.has_events:
        return _events(rules, rng)
    if rules.has_subtasks and rules.unit == "video":
        return _joined(rules, [_made_up(own, rng) for own in rules.by_subtask.values()])
    if rules.unit == "video":
        return _rows(rules, 1, rng)[0] if rules.targets else str(rng.choice(rules.classes))
    rows = _rows(rules, int(rng.integers(40, 91)) * stretch, rng)
    return rows if rules.targets else rows[:, 0]


def _events(rules: scorer.Rules, rng: np.random.Generator) -> list[tuple[Any, ...]]:
    """Draws up to three events that do not overlap."""
    events = []
    for start in rng.choice(10, rng.integers(4), replace=False) * 100:
        onset = int(start + rng.integers(1, 60))
        event = onset, onset + int(rng.integers(8, 30)), str(rng.choice(rules.classes))
        events.append(event if rules.classes[1:] else event[:2])
    return sorted(events)


def _with_gaps(rules: scorer.Rules, labels: Any, rng: np.random.Generator) -> Any:
    """Marks a few frames as not annotated, if the rules have a label for that."""
    if rules.has_subtasks:
        subtasks = zip(rules.by_subtask.values(), _split(rules, labels), strict=True)
        return _joined(rules, [_with_gaps(own, cells, rng) for own, cells in subtasks])
    if rules.missing is None or rules.unit == "video":
        return labels
    marked = labels.astype(float if rules.range else int)
    marked[rng.random(len(labels)) < 0.05] = rules.missing
    return marked


def _rows(rules: scorer.Rules, count: int, rng: np.random.Generator) -> Any:
    if rules.has_subtasks:
        return np.hstack([_rows(own, count, rng) for own in rules.by_subtask.values()])
    draws = _spells(count, rules.width, rng)
    if rules.range:
        low, high = rules.range
        return (low + draws * (high - low)).round(2)
    if not rules.targets:
        return (draws * len(rules.classes)).astype(int)
    rates = np.zeros(rules.width)
    rates[rules.scored_columns] = np.resize(_AU_RATES, len(rules.targets))
    rates[[mask.when - 1 for mask in rules.masks]] = 0.3
    return np.where(draws < rates, rules.active_from, 0) if rules.active_from else draws < rates


def _split(rules: scorer.Rules, labels: Any) -> list[Any]:
    """Gives each subtask's share of one video's labels."""
    if rules.unit == "frame":
        return [labels[:, span] for span in rules.subtask_spans]
    cells = [labels[span] for span in rules.subtask_spans]
    return [own[0] if isinstance(own[0], str) else own for own in cells]


def _joined(rules: scorer.Rules, subtasks: list[Any]) -> Any:
    """Reverses `_split`."""
    if rules.unit == "frame":
        return np.column_stack(subtasks)
    return [cell for subtask in subtasks for cell in np.atleast_1d(subtask * 1).tolist()]


def _spells(count: int, width: int, rng: np.random.Generator) -> Any:
    """Draws numbers from 0 to 1 in runs of rows, as faces hold an expression for a while."""
    return np.repeat(rng.random((count // _SPELL + 1, width)), _SPELL, axis=0)[:count]
