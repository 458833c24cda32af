"""Draws the private part of a test set: about half of it, and as like the other half as can be."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

import scorer

Groups = NDArray[np.intp]  # each video's group, numbered from 0

# Whole subjects are drawn unless that leaves a part with less than this share of the labels.
_SMALLEST_SHARE = 0.25
_DRAWS = 16
_RATING_BANDS = 4


def draw_private_part(truth: scorer.Truth, seed: int) -> NDArray[np.bool_] | None:
    """Marks the private videos, or gives None if the set is a single recording.

    A subject's videos stay together, so that the public labels teach nothing about the faces that
    rank. If the subjects are too few or too unequal for that, recordings are drawn instead.
    """
    random, counts = np.random.default_rng(seed), _counts_to_balance(truth)
    if truth.subject_numbers is not None:
        is_private = _draw(counts, truth.subject_numbers, random)
        if _is_even(truth, is_private):
            return is_private
    recordings = recordings_of(truth)
    return _draw(counts, recordings, random) if recordings.any() else None


def recordings_of(truth: scorer.Truth) -> Groups:
    """Groups the views of one recording, which share their labels. Other videos stand alone."""
    if not truth.rules.views:
        return np.arange(len(truth.manifest.videos))
    spans = truth.manifest.spans.items()
    # The last word of a view's id is its number.
    return _numbered(
        [(scorer.words(id_)[:-1], hash(tuple(truth.raw[:, at].flat))) for id_, at in spans]
    )


def class_examples(truth: scorer.Truth) -> NDArray[Any]:
    """Counts examples as classes x videos, over all the scores that a track adds up."""
    return np.vstack([each.positives for each in truth.each_subtask])


def sum_by_group(counts: NDArray[Any], groups: Groups) -> NDArray[np.float64]:
    """Adds up rows x videos to rows x groups."""
    return np.array([np.bincount(groups, row) for row in counts])


def _numbered(keys: Sequence[Hashable]) -> Groups:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def _counts_to_balance(truth: scorer.Truth) -> NDArray[np.float64]:
    """Gives rows x videos: each class's examples, then each partition's labels."""
    labels = truth.support.sum(axis=0)
    partitions = [labels * members for members in truth.members.values()]
    examples = [row for each in truth.each_subtask for row in _examples(each)]
    return np.vstack([*examples, *partitions], dtype=np.float64)


def _examples(truth: scorer.Truth) -> list[NDArray[Any]]:
    """Counts each class's examples in each video. Ratings fall into bands of equal size."""
    if truth.rules.values != "real":
        return list(truth.positives)
    rows = []
    for sums, rated in zip(truth.sum_by_video(truth.values), truth.support, strict=True):
        means = sums / np.maximum(rated, 1)
        edges = np.quantile(means, np.arange(1, _RATING_BANDS) / _RATING_BANDS)
        bands = np.digitize(means, edges)
        rows += [rated * (bands == band) for band in range(_RATING_BANDS)]
    return rows


def _draw(
    counts: NDArray[np.float64], groups: Groups, random: np.random.Generator
) -> NDArray[np.bool_]:
    """Assigns each group to the part that it balances best, and keeps the best of several tries."""
    by_group = sum_by_group(counts[counts.any(axis=1)], groups)
    shares = (by_group / by_group.sum(axis=1, keepdims=True)).T
    # Heavy groups tend to come first, so that the light ones can make up for them.
    orders = np.argsort(-shares.max(axis=1) * random.random((_DRAWS, len(shares))))
    coins = random.normal(scale=1e-15, size=orders.shape)
    # A class that only one group has cannot be divided, so it goes to the private part.
    private_surplus = np.tile(-1.0 * (np.count_nonzero(shares, axis=0) == 1), (_DRAWS, 1))
    sides = np.empty(orders.shape)
    for turn in range(len(shares)):
        dealt = shares[orders[:, turn]]
        sides[:, turn] = np.where((private_surplus * dealt).sum(axis=1) < coins[:, turn], 1, -1)
        private_surplus += sides[:, turn, np.newaxis] * dealt
    sides[:, -1] *= np.where(abs(sides.sum(axis=1)) == len(shares), -1, 1)  # no part stays empty
    best = (private_surplus**2).sum(axis=1).argmin()
    is_private: NDArray[np.bool_] = sides[best, orders[best].argsort()][groups] > 0
    return is_private


def _is_even(truth: scorer.Truth, is_private: NDArray[np.bool_]) -> bool:
    """Tells whether both parts are large enough, and the private one has every class."""
    share = truth.support[:, is_private].sum() / truth.support.sum()
    examples = class_examples(truth)
    is_lost = examples.any(axis=1) & ~examples[:, is_private].any(axis=1)
    return bool(_SMALLEST_SHARE <= share <= 1 - _SMALLEST_SHARE and not is_lost.any())
