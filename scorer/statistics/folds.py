"""Folds of about equal size that never split a subject."""

from collections.abc import Mapping


def balanced_folds(sizes: Mapping[str, int], count: int) -> list[list[str]]:
    """Gives each subject, from the largest down, to the fold with the fewest rows so far.

    >>> balanced_folds({"ann": 2, "bob": 5, "eve": 2}, 2)
    [['bob'], ['ann', 'eve']]
    """
    folds: list[list[str]] = [[] for _ in range(count)]
    rows = [0] * count
    for subject in sorted(sizes, key=sizes.__getitem__, reverse=True):
        smallest = rows.index(min(rows))
        folds[smallest].append(subject)
        rows[smallest] += sizes[subject]
    return folds
