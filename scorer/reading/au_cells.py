"""What one cell of an AU table means, or what is wrong with it."""

import math
import re

from scorer.problems import Fault
from scorer.reading.au_layout import FALSE_WORDS, MISSING_WORDS, NUMBER, TRUE_WORDS
from scorer.reading.text import PADDING

_BINARY = "Write 1 where the AU is active and 0 where it is not"
EMPTY = Fault("empty_cell", "A label's cell is empty", f"{_BINARY}, also in frames without a face.")
NOT_A_NUMBER = Fault("nan", "A label is NaN or missing", EMPTY.remedy)
NEGATIVE = Fault("negative_label", "A label is negative", f"{_BINARY}: replace -1 by 0.")
PROBABILITY = Fault(
    "probability",
    "A label is a probability, not 0 or 1",
    f"Apply your threshold. {_BINARY}; real values may go in a second file, <video>-au-scores.dat.",
)
INTENSITY = Fault(
    "intensity", "A label is an intensity, not 0 or 1", f"{_BINARY}, at any strength."
)
UNREADABLE = Fault("bad_value", "A label is not 0 or 1", f"{_BINARY}.")
BAD_CONFIDENCE = Fault(
    "bad_confidence",
    "A confidence is not a finite number",
    "Give every scored AU a number in every frame, a low one where there is no face.",
)
NOT_A_LABEL = 2

_LAST_INTEGER = re.compile(r"(\d{1,15})\D*$", re.ASCII)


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


class LabelCodes(dict[str, int]):
    """0, 1 or NOT_A_LABEL for each spelling, worked out once."""

    def __missing__(self, cell: str) -> int:
        number = number_in(cell)
        code = int(number) if number in (0, 1) else NOT_A_LABEL
        if len(self) < 1000:
            self[cell] = code
        return code


def label_fault(cell: str) -> Fault:
    text, number = cell.strip(PADDING).lower(), number_in(cell)
    if not text:
        return EMPTY
    if math.isnan(number):
        is_facs_grade = text in ("a", "b", "c", "d", "e")
        return NOT_A_NUMBER if text in MISSING_WORDS else INTENSITY if is_facs_grade else UNREADABLE
    return NEGATIVE if number < 0 else PROBABILITY if number < 1 else INTENSITY
