"""Scores as papers print them."""

from decimal import ROUND_HALF_UP, Decimal


def format_score(value: float | None, digits: int = 3) -> str:
    """Rounds halves up, where Python's formatting would round them to even.

    >>> format_score(0.3125), format_score(0.285, 2), format_score(None)
    ('0.313', '0.29', 'n/a')
    """
    if value is None:
        return "n/a"
    rounded = Decimal(str(float(value))).quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP)
    return f"{rounded + 0:f}"  # adding 0 drops the sign of -0.000
