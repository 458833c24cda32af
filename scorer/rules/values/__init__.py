"""The kinds of values that a track can ask for, each with the behaviour that depends on it."""

from scorer.rules.values.answers import Answers
from scorer.rules.values.base import Values
from scorer.rules.values.binary import Binary
from scorer.rules.values.category import Category
from scorer.rules.values.events import Events
from scorer.rules.values.mixed import Mixed
from scorer.rules.values.real import Real

__all__ = ["Answers", "Binary", "Category", "Events", "Mixed", "Real", "Values"]
