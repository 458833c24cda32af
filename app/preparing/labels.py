"""Turns a sheet's cells into a track's labels."""

import re
from collections.abc import Iterable

import numpy as np

import scorer
from app.preparing.sheets import Row

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?")
# A class by its name, or a number for each target.
Label = str | tuple[float, ...]


def as_number(cell: str) -> float:
    return float(cell.replace(",", "."))


def label_of(rules: scorer.Rules, cells: tuple[str, ...], by_number: bool = True) -> Label | None:
    """Gives the label, or None if the rules do not allow it. `by_number` is about classes."""
    if rules.unit != "video" or len(cells) != rules.width:
        return None
    if not rules.targets and (index := rules.index_of(cells[0])) is not None:
        return rules.classes[index]
    if not all(map(NUMBER.fullmatch, cells)):
        return None
    numbers = tuple(map(as_number, cells))
    if rules.targets:
        return None if rules.kind.invalid(np.array(numbers), True).any() else numbers
    if rules.has_numerals:
        return next((name for name in rules.classes if name == f"{numbers[0]:g}"), None)
    by_place = dict(enumerate(rules.classes, rules.numbered_from))
    return by_place.get(int(numbers[0])) if by_number and numbers[0].is_integer() else None


def misfits(rules: scorer.Rules, rows: Iterable[Row], by_number: bool = True) -> list[str]:
    """Lists the labels that the rules do not allow."""
    labels = {row.labels for row in rows}
    return sorted(" ".join(cells) for cells in labels if label_of(rules, cells, by_number) is None)
