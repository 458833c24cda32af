"""Measures whether something predicts labels, and tests that against labels in random order.

Labels and groups are whole numbers from 0. The tests are likelihood ratios: a model's probability
of the labels, over their probability if every order is as likely. By Markov's inequality, chance
gives a ratio of 1/p or more with a probability of at most p, at any size and whatever the model.
"""

from collections.abc import Hashable, Iterable
from math import lgamma, log

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.intp]

# The weight of the Dirichlet prior. It is small, since a code has one label for each of its values.
_PRIOR = 0.25


def as_codes(values: Iterable[Hashable]) -> Codes:
    """Numbers the distinct values from 0."""
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(value, len(codes)) for value in values], np.intp)


def errors_avoided(groups: Codes, labels: Codes) -> float:
    """Gives Goodman and Kruskal's lambda: the share of wrong guesses that the group saves."""
    group_of_cell, counts = _cells(groups, labels)
    right = np.zeros(groups.max() + 1, np.intp)
    np.maximum.at(right, group_of_cell, counts)
    without = np.bincount(labels).max()
    return float((right.sum() - without) / max(len(labels) - without, 1))


def kappa(guesses: Codes, labels: Codes) -> float:
    """Gives the agreement beyond chance of guesses that are spread as the labels are."""
    chance = np.square(np.bincount(labels) / len(labels)).sum()
    return float((np.mean(guesses == labels) - chance) / (1 - chance)) if chance < 1 else 0.0


def evidence_of_groups(groups: Codes, labels: Codes) -> float:
    """Gives the log likelihood ratio for each group having labels of its own."""
    prior = _PRIOR / len(np.unique(labels))
    cells = sum(lgamma(prior + count) - lgamma(prior) for count in _cells(groups, labels)[1])
    sizes = sum(lgamma(_PRIOR + size) - lgamma(_PRIOR) for size in np.bincount(groups))
    return cells - sizes + _log_orders(labels)


def evidence_of_repeats(labels: Codes, lag: int) -> float:
    """Gives the log likelihood ratio for each label repeating the one `lag` places before it."""
    classes = len(np.unique(labels))
    same = int(np.count_nonzero(labels[lag:] == labels[:-lag]))
    other = len(labels) - lag - same
    # How often a label repeats has a uniform prior, and any other label is as likely as the next.
    repeats = lgamma(same + 1) + lgamma(other + 1) - lgamma(same + other + 2)
    return repeats - other * log(classes - 1) - lag * log(classes) + _log_orders(labels)


def _cells(groups: Codes, labels: Codes) -> tuple[Codes, Codes]:
    """Counts each pair of group and label that occurs. Returns their groups and their counts."""
    width = labels.max() + 1
    cells, counts = np.unique(groups * width + labels, return_counts=True)
    return cells // width, counts


def _log_orders(labels: Codes) -> float:
    """Gives the logarithm of the number of different orders of these labels."""
    return lgamma(len(labels) + 1) - sum(lgamma(count + 1) for count in np.bincount(labels))
