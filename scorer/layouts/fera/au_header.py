"""Tells rows of values from the lines above them, and reads which AUs a header names."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from scorer.reading.text import cells_of, full_width, is_comment, separator_of
from scorer.reading.values import is_value
from scorer.rules.rules import Rules

_AU_NAME = re.compile(r"(?<![a-z])(?:au|ad|action[ _.]?unit)[ _.-]*(\d{1,4})(?!\d)", re.I)
_SPACED_AU = re.compile(r"\b(au|ad) (?=\d)", re.I)
_NUMBERED = re.compile(r"(|.*\D)(\d{1,4})", re.ASCII)
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,]0{1,20}$")
_ENOUGH_TO_JUDGE = 8192


class Header(NamedTuple):
    """`aus` gives the AU at each position, counting from 0, whose name says which it is."""

    names: tuple[str, ...]
    aus: dict[int, int]

    @property
    def names_aus(self) -> bool:
        """False for the mere numbering that pandas and R give to every array's columns."""
        is_selection = bool(self.aus) and not _is_run(list(self.aus.values()))
        return is_selection or any(map(_AU_NAME.search, self.names))

    def after_index(self) -> "Header":
        return Header(("", *self.names), {at + 1: au for at, au in self.aus.items()})


def is_data(line: str, rules: Rules) -> bool:
    return not is_comment(line) and _holds_values(line[:_ENOUGH_TO_JUDGE], rules)


@lru_cache(maxsize=16)
def _holds_values(line: str, rules: Rules) -> bool:
    cells = cells_of(line)
    filled = Counter(filter(None, cells))
    values = {cell: count for cell, count in filled.items() if is_value(cell)}
    width = max(len(cells), full_width(line, separator_of(line)))
    if 2 * sum(values.values()) <= filled.total() or width < min(3, len(rules.aus)):
        return False
    if max(values.values()) > 1:
        return True
    has_word = any(cell[0].isalpha() for cell in filled if cell not in values)
    is_title = has_word and len(cells) < len(rules.aus)  # such as "Run 3 2011"
    return not is_title and not _is_numeric_header(list(values), rules)


def _is_numeric_header(values: list[str], rules: Rules) -> bool:
    prefix, numbers = _numbering(values)
    if prefix or len(set(numbers)) < len(values) or max(numbers) < 2:
        return False
    return (_is_run(numbers) and min(numbers) <= 1) or set(numbers) >= set(rules.aus)


def _is_run(numbers: list[int]) -> bool:
    return max(numbers) - min(numbers) == len(numbers) - 1


def _numbering(names: Sequence[str]) -> tuple[str, list[int]]:
    """The common prefix and the numbers of the closing run of names such as V1, V2, V3."""
    prefix, numbers = None, []
    for name in reversed(names):
        found = _NUMBERED.fullmatch(_ZERO_DECIMALS.sub("", name))
        if not found or prefix not in (None, found[1]):
            break
        prefix = found[1]
        numbers.append(int(found[2]))
    return prefix or "", numbers[::-1]


@lru_cache(maxsize=16)
def read_header(line: str, rules: Rules) -> Header:
    """
    >>> from scorer import preset
    >>> read_header("frame,AU 12,AU01_c", preset("au")).aus
    {1: 12, 2: 1}
    """
    return header_of(tuple(cells_of(_SPACED_AU.sub(r"\1", line.lstrip(" #%")))), rules)


def header_of(names: tuple[str, ...], rules: Rules) -> Header:
    named = {at: int(found[1]) for at, name in enumerate(names) if (found := _AU_NAME.search(name))}
    return Header(names, named or _numbered_aus(names, rules))


def mentioned_aus(line: str) -> Header:
    """The header that a remark such as "# order: AU2, AU1 (binary)" amounts to."""
    numbers = list(map(int, _AU_NAME.findall(line)))
    return Header(tuple(f"AU{au}" for au in numbers), dict(enumerate(numbers)))


def _numbered_aus(names: Sequence[str], rules: Rules) -> dict[int, int]:
    """Numbers name AUs when they cover every column, or pick out the scored AUs."""
    _, numbers = _numbering(names)
    start, every = len(names) - len(numbers), range(1, rules.columns + 1)
    if sorted(numbers) == list(range(rules.columns)):  # pandas counts from 0
        return {start + at: number + 1 for at, number in enumerate(numbers)}
    is_selection = set(rules.aus) <= set(numbers) <= set(every) and not _is_run(numbers)
    if is_selection or sorted(numbers) == list(every):
        return dict(enumerate(numbers, start))
    return {}
