"""Simulates test sets, to measure how often the check of their ids is right.

Run: python -m benchmarks.telling_ids [RUNS]
"""

import sys
from collections.abc import Callable

import numpy as np

from app.datasets.association import Codes
from app.importing.checks.id_patterns import IdPatterns

Rng = np.random.Generator
# The ids, the labels and perhaps the subjects.
Made = tuple[list[str], Codes, list[str] | None]
Scheme = Callable[[Rng, int, int], Made]
SIZES, CLASSES = (24, 48, 134, 600), (2, 5, 7)


def _numbered(count: int) -> list[str]:
    return [f"test_{number:03d}" for number in range(1, count + 1)]


def _by_person(count: int, each: int) -> tuple[list[str], list[str]]:
    people = [f"s{number // each + 1:02d}" for number in range(count)]
    return [f"{person}_{at % each + 1}" for at, person in enumerate(people)], people


def _balanced(rng: Rng, count: int, classes: int) -> Codes:
    return rng.permutation(np.arange(count) % classes)


def _relabelled(rng: Rng, labels: Codes, share: float) -> Codes:
    others = rng.integers(labels.max() + 1, size=len(labels))
    return np.where(rng.random(len(labels)) < share, others, labels)


def shuffled(rng: Rng, count: int, classes: int) -> Made:
    return _numbered(count), _balanced(rng, count, classes), None


def skewed(rng: Rng, count: int, classes: int) -> Made:
    fields = rng.integers(1, (3, 3, 9, 25), (count, 4))
    ids = ["-".join(f"{field:02d}" for field in each) for each in fields]
    labels = np.minimum(rng.geometric(0.6, count) - 1, classes - 1)
    return [f"{video}-{at}" for at, video in enumerate(ids)], labels, None


def one_label_a_person(rng: Rng, count: int, classes: int) -> Made:
    ids, people = _by_person(count, 6)
    return ids, _relabelled(rng, rng.integers(classes, size=count).repeat(6)[:count], 0.1), people


def one_label_a_recording(rng: Rng, count: int, classes: int) -> Made:
    return *one_label_a_person(rng, count, classes)[:2], None


def dialogues(rng: Rng, count: int, classes: int) -> Made:
    """Half of the utterances keep the label of the one before."""
    starts = np.maximum.accumulate(np.arange(count) * (rng.random(count) < 0.5))
    return _by_person(count, 10)[0], rng.integers(classes, size=count)[starts], None


def letter_codes(rng: Rng, count: int, classes: int) -> Made:
    labels = _balanced(rng, count, classes)
    codes = ["ANG", "DIS", "FEA", "HAP", "NEU", "SAD", "SUR"]
    return [f"{100 + at}_{codes[label]}_XX" for at, label in enumerate(labels)], labels, None


def number_codes(rng: Rng, count: int, classes: int) -> Made:
    labels = _balanced(rng, count, classes)
    ids = [
        f"01-01-{label + 1:02d}-{at % 2 + 1:02d}-{at // 2 % 2 + 1:02d}-{at // 4 + 1:02d}"
        for at, label in enumerate(labels)
    ]
    return ids, labels, None


def codes_with_a_fifth_relabelled(rng: Rng, count: int, classes: int) -> Made:
    ids, labels, _ = number_codes(rng, count, classes)
    return ids, _relabelled(rng, labels, 0.2), None


def class_by_class(rng: Rng, count: int, classes: int) -> Made:
    return _numbered(count), np.sort(rng.integers(classes, size=count)), None


def classes_in_turn(rng: Rng, count: int, classes: int) -> Made:
    return _numbered(count), rng.permutation(classes)[np.arange(count) % classes], None


def class_by_class_for_each_person(rng: Rng, count: int, classes: int) -> Made:
    return _numbered(count), rng.permutation(classes)[np.arange(count) // 2 % classes], None


HARMLESS: tuple[Scheme, ...] = (
    shuffled,
    skewed,
    one_label_a_person,
    one_label_a_recording,
    dialogues,
)
TELLING: tuple[Scheme, ...] = (
    letter_codes,
    number_codes,
    codes_with_a_fifth_relabelled,
    class_by_class,
    classes_in_turn,
    class_by_class_for_each_person,
)


def alarms(scheme: Scheme, count: int, runs: int) -> tuple[int, int]:
    """Counts the test sets that are refused, and those that are asked about."""
    rng, refused, asked = np.random.default_rng(count), 0, 0
    for run in range(runs):
        classes = CLASSES[run % len(CLASSES)]
        ids, labels, subjects = scheme(rng, count, classes)
        patterns = IdPatterns(ids, subjects)
        if not patterns.find(labels):
            continue
        if patterns.may_name_people(labels, classes):
            asked += 1
        else:
            refused += 1
    return refused, asked


def main(runs: int) -> None:
    print(f"Refused + asked of {runs}, by videos".ljust(40), *(f"{n:9}" for n in SIZES))
    for scheme in (*HARMLESS, *TELLING):
        counts = [alarms(scheme, count, runs) for count in SIZES]
        print(scheme.__name__.ljust(40), *(f"{no} + {asked}".rjust(9) for no, asked in counts))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 600)
