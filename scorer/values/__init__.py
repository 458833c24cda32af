"""The kinds of values that a track can ask for. Whatever depends on the kind is asked of it."""

from scorer.values.base import Values
from scorer.values.binary import Binary
from scorer.values.category import Category
from scorer.values.real import Real

__all__ = ["KINDS", "Values"]

KINDS: dict[str, type[Values]] = {"binary": Binary, "class": Category, "real": Real}
