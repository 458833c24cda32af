"""What one cell means, or what is wrong with it."""

import math
import re

from scorer.problems import Fault
from scorer.reading.text import PADDING

NUMBER = re.compile(r"[-+]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?", re.ASCII)
# Spreadsheets translate the two words when they save.
TRUE_WORDS = frozenset({"true", "t", "wahr", "vrai", "verdadero", "vero", "waar", "verdadeiro"})
FALSE_WORDS = frozenset({"false", "f", "falsch", "faux", "falso", "onwaar"})
MISSING_WORDS = frozenset({"nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none"})
_VALUE_WORDS = TRUE_WORDS | FALSE_WORDS | MISSING_WORDS | {"inf", "-inf"}
_LAST_INTEGER = re.compile(r"(\d{1,15})\D*$", re.ASCII)

_BINARY = "Write 1 where the AU is active and 0 where it is not"
EMPTY = Fault("empty_cell", "A label's cell is empty", f"{_BINARY}, also in frames without a face.")
NOT_A_NUMBER = Fault("nan", "A label is NaN or missing", EMPTY.remedy)
NEGATIVE = Fault(
    "negative_label",
    "A label is negative",
    f'{_BINARY}. A label that means "not annotated" belongs only in the truth, of a track whose'
    " rules name it as missing.",
)
PROBABILITY = Fault(
    "probability",
    "A label is a probability, not 0 or 1",
    f"Apply your threshold. {_BINARY}; real values may go in a second file, <video>-au-scores.dat.",
)
INTENSITY = Fault("intensity", "A label is an intensity, not 0 or 1", f"{_BINARY}, however strong.")
UNREADABLE = Fault("bad_value", "A label is not 0 or 1", f"{_BINARY}.")
BAD_CONFIDENCE = Fault(
    "bad_confidence",
    "A value is not a finite number",
    "Give every scored AU a confidence in every frame, a low one where there is no face.",
)
FAULT_BY_CODE = dict(
    enumerate([EMPTY, NOT_A_NUMBER, NEGATIVE, PROBABILITY, INTENSITY, UNREADABLE], start=2)
)
_CODE_BY_FAULT = {fault: code for code, fault in FAULT_BY_CODE.items()}


def is_value(cell: str) -> bool:
    """True for what a program writes in a table of numbers, whether or not it is a label."""
    return bool(NUMBER.fullmatch(cell)) or cell.lower() in _VALUE_WORDS


def number_in(cell: str) -> float:
    """NaN for anything that is not a number.

    >>> [number_in(cell) for cell in (" 1,5", "1.0e+00", "TRUE", "1_0")]
    [1.5, 1.0, 1.0, nan]
    """
    text = cell.strip(PADDING).lower().replace("\u2212", "-")
    if NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    return 1.0 if text in TRUE_WORDS else 0.0 if text in FALSE_WORDS else math.nan


def frame_number_in(cell: str) -> float:
    """Also reads row names such as frame_007.png."""
    number = number_in(cell)
    found = _LAST_INTEGER.search(cell[-40:]) if math.isnan(number) else None
    return float(found[1]) if found else number


def label_fault(cell: str) -> Fault:
    text, number = cell.strip(PADDING).lower(), number_in(cell)
    if not text:
        return EMPTY
    if math.isnan(number):
        is_facs_grade = text in ("a", "b", "c", "d", "e")
        return NOT_A_NUMBER if text in MISSING_WORDS else INTENSITY if is_facs_grade else UNREADABLE
    return NEGATIVE if number < 0 else PROBABILITY if number < 1 else INTENSITY


class LabelCodes(dict[str, int]):
    """For each spelling, worked out once: 0, 1 or a key of FAULT_BY_CODE."""

    def __missing__(self, cell: str) -> int:
        number = number_in(cell)
        code = int(number) if number in (0, 1) else _CODE_BY_FAULT[label_fault(cell)]
        if len(self) < 1000:
            self[cell] = code
        return code
