"""Scores a text answer by the words that it shares with the right one."""

import re
from collections import Counter

import scorer


@scorer.item_metric(title="Word overlap", bounds=(0, 1))
def word_overlap(truth: str, answer: str) -> float:
    """Gives the F1 of the two texts' words, whatever their order, case and punctuation."""
    right, given = (Counter(re.findall(r"\w+", text.casefold())) for text in (truth, answer))
    words = right.total() + given.total()
    return 2 * (right & given).total() / words if words else 1.0
