"""Turns a sheet's cells into a track's labels."""

import difflib
import re
from collections.abc import Iterable

import numpy as np

import scorer
from app.preparing.sheets import Row

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?")
# A class by its name, or a number for each target. In a track with subtasks, some may be classes.
Label = str | tuple[float | str, ...]


def as_number(cell: str) -> float:
    return float(cell.replace(",", "."))


def label_of(rules: scorer.Rules, cells: tuple[str, ...], by_number: bool = True) -> Label | None:
    """Gives the label, or None if the rules do not allow it. `by_number` is about classes."""
    if rules.unit != "video" or len(cells) != rules.width:
        return None
    if rules.has_subtasks:
        return _label_of_subtasks(rules, cells, by_number)
    if not rules.targets and (index := rules.index_of(cells[0])) is not None:
        return rules.classes[index]
    if not all(map(NUMBER.fullmatch, cells)):
        return None
    numbers = tuple(map(as_number, cells))
    if rules.targets:
        return None if rules.kind.invalid(np.array(numbers), True).any() else numbers
    is_class_number = (by_number or rules.has_numerals) and numbers[0] in rules.class_numbers
    return rules.classes[rules.class_numbers[int(numbers[0])]] if is_class_number else None


def _label_of_subtasks(
    rules: scorer.Rules, cells: tuple[str, ...], by_number: bool
) -> Label | None:
    labels: list[float | str] = []
    for subtask in rules.by_subtask.values():
        label = label_of(subtask, cells[len(labels) : len(labels) + subtask.width], by_number)
        if label is None:
            return None
        labels += [label] if isinstance(label, str) else label
    return tuple(labels)


def as_stored(rules: scorer.Rules, label: Label) -> Label:
    """Gives the classes among a label's subtasks by their positions, as a `Truth` holds them."""
    if isinstance(label, str) or not rules.parts:
        return label
    owners = [subtask for subtask in rules.by_subtask.values() for _ in range(subtask.width)]
    return tuple(
        subtask.classes.index(cell) if isinstance(cell, str) else cell
        for subtask, cell in zip(owners, label, strict=True)
    )


def misfits(rules: scorer.Rules, rows: Iterable[Row], by_number: bool = True) -> list[str]:
    """Lists the labels that the rules do not allow."""
    labels = {row.labels for row in rows if any(row.labels)}
    return sorted(" ".join(cells) for cells in labels if label_of(rules, cells, by_number) is None)


def close_class(label: str, classes: Iterable[str]) -> str | None:
    """Finds the class of which a label may be a misspelling."""
    by_key = {name.casefold(): name for name in classes}
    close = difflib.get_close_matches(label.casefold(), by_key, n=1)
    return by_key[close[0]] if close else None
