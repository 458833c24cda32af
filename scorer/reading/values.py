"""What one cell of text means."""

import math
import re

from scorer.reading.text import PADDING

NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# Spreadsheets translate the two words when they save.
TRUE_WORDS = frozenset({"true", "t", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"})
FALSE_WORDS = frozenset({"false", "f", "falsch", "faux", "falso", "onwaar"})
MISSING_WORDS = frozenset({"nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none"})
_VALUE_WORDS = TRUE_WORDS | FALSE_WORDS | MISSING_WORDS | {"inf", "-inf"}
_LAST_INTEGER = re.compile(r"(\d{1,15})\D*$", re.ASCII)


def is_value(cell: str) -> bool:
    """Says whether a program writes this in a table of numbers, whether or not it is a label."""
    return bool(NUMBER.fullmatch(cell)) or cell.lower() in _VALUE_WORDS


def is_fraction(cell: str) -> bool:
    return number_in(cell) % 1 > 0


def number_in(cell: str) -> float:
    """Reads a number, and gives NaN for anything else.

    >>> [number_in(cell) for cell in (" 1,5", "1.0e+00", "TRUE", "1_0")]
    [1.5, 1.0, 1.0, nan]
    """
    text = cell.strip(PADDING).lower().replace("\u2212", "-")
    if NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    return 1.0 if text in TRUE_WORDS else 0.0 if text in FALSE_WORDS else math.nan


def frame_number_in(cell: str) -> float:
    """Reads a number, also from a row's name such as frame_007.png."""
    number = number_in(cell)
    found = _LAST_INTEGER.search(cell[-40:]) if math.isnan(number) else None
    return float(found[1]) if found else number
