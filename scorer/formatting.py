"""Rounds and prints scores as papers do: halves go up, where Python would round them to even."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

# Finer numbers would be a fingerprint of the hidden labels.
SCORE_DIGITS = 4
INTERVAL_DIGITS = 2


def format_score(value: float | None, digits: int = 3, percent: bool = False) -> str:
    """Prints a score with a fixed number of decimals, or with the same digits in per cent.

    >>> format_score(0.3125), format_score(0.285, 2), format_score(0.3125, 3, True)
    ('0.313', '0.29', '31.3')
    """
    if value is None:
        return "n/a"
    if abs(value) >= 1e15:  # such as a confidence, which has no range
        return f"{value:.3g}"
    rounded = Decimal(repr(float(value))).quantize(_unit(digits), ROUND_HALF_UP)
    if percent:
        rounded = rounded.scaleb(2)
    return f"{rounded or abs(rounded):f}"  # without the sign of -0.000


@cache
def _unit(digits: int) -> Decimal:
    return Decimal(1).scaleb(-digits)


def round_score(value: float | None) -> float | None:
    """Rounds a score to the four decimals that participants and the public may see.

    >>> round_score(0.55615), round_score(None)
    (0.5562, None)
    """
    return None if value is None else float(format_score(value, SCORE_DIGITS))


def round_interval(interval: Sequence[float] | None) -> list[float] | None:
    """Rounds an interval to the two decimals that participants and the public may see.

    >>> round_interval([0.475, 0.634921])
    [0.48, 0.63]
    """
    if interval is None:
        return None
    return [float(format_score(end, INTERVAL_DIGITS)) for end in interval]


def format_interval(interval: Sequence[float] | None, percent: bool = False) -> str:
    """Prints an interval. One that was rounded to two decimals does not look more exact.

    >>> format_interval([0.475, 0.6349]), format_interval([0.48, 0.6])
    ('0.475 to 0.635', '0.48 to 0.60')
    """
    if not interval:
        return "n/a"
    digits = INTERVAL_DIGITS if list(interval) == round_interval(interval) else 3
    return " to ".join(format_score(end, digits, percent) for end in interval)


def format_p_value(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else format_score(p_value)


def format_move(places: int | None) -> str:
    """Prints how many places an entry has gained or lost.

    >>> format_move(2), format_move(0), format_move(None)
    ('+2', '0', '')
    """
    if places is None:
        return ""
    return f"{places:+}" if places else "0"
