"""Tests whether a field or character of the ids, or their order, predicts the labels.

A pattern must be both strong and beyond chance. Strength matters because real labels are not
independent: those of one person, dialogue or recording are alike, and that is no leak.
"""

import json
from collections.abc import Iterator, Sequence
from math import log

import numpy as np

import scorer
from app.datasets.association import (
    Codes,
    as_codes,
    errors_avoided,
    evidence_of_groups,
    evidence_of_repeats,
    kappa,
)
from app.datasets.splits import LabelledVideos
from scorer import Fault, Findings, words

# The highest chance that labels in a random order are taken for a pattern.
FALSE_ALARMS = 1e-4
# A piece of the ids that has more values than this for each class names people or recordings, and
# is no code.
_VALUES_PER_CLASS = 3
_STRONG_CODE, _STRONG_ORDER = 0.5, 0.7
_MOST_FIELDS, _MOST_CHARACTERS, _LONGEST_CYCLE = 12, 40, 200
# Ratings with more values than this are compared by their quartiles.
_MOST_LEVELS = 12
_PATTERN = Fault(
    "telling_name",
    "Participants see the test ids, and these tell the labels",
    "Number the test videos in a random order, as preparing a data set from clips does. "
    "If their ids only name people, add a subjects table instead.",
)


def check_id_patterns(split: LabelledVideos, findings: Findings) -> str:
    """Refuses a pattern. One that may only be people with a label each is returned instead."""
    ids = split.truth.manifest.videos
    columns = [
        (labels, len(np.unique(labels)) if subtask.rules.targets else len(subtask.rules.classes))
        for subtask in split.truth.each_subtask
        for labels in _labels_by_video(subtask)
    ]
    if not columns:
        return ""
    subjects = list(split.subjects.subject_of(ids).values()) if split.subjects else None
    patterns, false_alarms, doubt = IdPatterns(ids, subjects), FALSE_ALARMS / len(columns), ""
    for labels, classes in columns:
        if not (found := patterns.find(labels, false_alarms)):
            continue
        found = f"{found} (the first is {ids[0]})"
        if patterns.may_name_people(labels, classes, false_alarms):
            doubt = found
        else:
            findings.add(_PATTERN, None, found)
    return doubt


def _labels_by_video(truth: scorer.Truth) -> list[Codes]:
    """Gives each target's label of each video. Of classes by frame, it takes the commonest."""
    if truth.rules.unit == "frame":
        return [] if truth.rules.targets else [as_codes(truth.positives.argmax(axis=0).tolist())]
    if truth.rules.has_events:  # Whether it has any, and whether any of each class.
        shown = np.vstack([truth.positive.any(axis=0), truth.positive])
        return list(map(as_codes, shown.tolist()))
    if truth.raw.dtype == np.object_:
        answers = as_codes(json.dumps(answer, sort_keys=True) for answer in truth.raw[0])
        # A few answers that recur are as good as classes. No id spells out a free text.
        return [answers] if answers.max() < _MOST_LEVELS else []
    columns = []
    for labels in truth.raw:
        if truth.rules.values != "class" and len(np.unique(labels)) > _MOST_LEVELS:
            labels = np.digitize(labels, np.quantile(labels, (0.25, 0.5, 0.75)))
        columns.append(as_codes(labels.tolist()))
    return columns


class IdPatterns:
    """The ways in which a list of ids could tell labels."""

    def __init__(self, ids: Sequence[str], subjects: Sequence[str] | None = None) -> None:
        fields = [words(video) for video in ids]
        width = min(max(map(len, fields)), _MOST_FIELDS)
        columns = {
            name: [each[at] if -len(each) <= at < len(each) else "" for each in fields]
            for name, at in _places("field", width)
        }
        self.pieces = _distinct({name: as_codes(cells) for name, cells in columns.items()})
        self.numbers = {
            name: np.array([int(cell[-15:]) for cell in columns[name]])
            for name in self.pieces
            if all(map(str.isdecimal, columns[name]))
        }
        self.pieces = _distinct(self.pieces | dict(_characters(ids)))
        natural = [[field.zfill(20) for field in each] for each in fields]
        self.order = np.array(sorted(range(len(ids)), key=natural.__getitem__))
        self.subjects = None if subjects is None else as_codes(subjects)
        # Ids that start alike are often of one recording.
        starts = [as_codes(each[:end] for each in fields) for end in range(1, width)]
        self.groupings = starts if self.subjects is None else [self.subjects, *starts]

    def find(self, labels: Codes, false_alarms: float = FALSE_ALARMS) -> str:
        """Says in words what predicts the labels, or gives "" if nothing does."""
        groups = self._grouping(labels)
        if groups is None:
            return self._find_among(self.order, labels, false_alarms)
        is_few = groups.max() < _VALUES_PER_CLASS * len(np.unique(labels))
        may_be_code = is_few and groups is not self.subjects
        kept = self.order if may_be_code else self._one_of_each(groups)
        return self._find_among(kept, labels, false_alarms)

    def may_name_people(
        self, labels: Codes, classes: int, false_alarms: float = FALSE_ALARMS
    ) -> bool:
        """Tells whether no pattern is left if ids that start alike are one person's or recording's.

        Exactly one such group for each of the track's `classes` is a code, and no coincidence.
        """
        groups = self._grouping(labels)
        if groups is None:
            return False
        usual = {np.bincount(labels[groups == group]).argmax() for group in np.unique(groups)}
        if len(usual) == groups.max() + 1 == classes:
            return False
        return not self._find_among(self._one_of_each(groups), labels, false_alarms)

    def _find_among(self, kept: Codes, labels: Codes, false_alarms: float) -> str:
        """Looks at the videos at the places `kept`, which are in the order of their ids."""
        classes = len(np.unique(labels[kept]))
        if classes < 2:
            return ""
        pieces, orders = dict(self.pieces), {"the order of the ids": kept}
        for name, numbers in self.numbers.items():
            pieces[f"{name}, which counts through the classes in turn,"] = numbers % classes
            order = kept[np.argsort(numbers[kept], kind="stable")]
            if not any(np.array_equal(order, other) for other in orders.values()):
                orders[f"the order of {name}"] = order
        # Half of the false alarms are shared out among the pieces, and half among the orders.
        needed = log(2 * max(len(pieces), 1) / false_alarms)
        codes = [
            name for name, piece in pieces.items() if _is_code(piece[kept], labels[kept], needed)
        ]
        found = [f"{name} predicts the label" for name in codes[:1]]
        for name, order in orders.items():
            if how := _pattern_in(labels[order], log(2 * len(orders) / false_alarms)):
                return "; ".join([*found, f"in {name}, {how}"])
        return "".join(found)

    def _grouping(self, labels: Codes) -> Codes | None:
        """Finds the people or recordings, if each of them has mostly one label."""
        telling = (each for each in self.groupings if errors_avoided(each, labels) >= _STRONG_CODE)
        return next(telling, None)

    def _one_of_each(self, groups: Codes) -> Codes:
        _, firsts = np.unique(groups[self.order], return_index=True)
        return self.order[np.sort(firsts)]


def _places(noun: str, count: int) -> list[tuple[str, int]]:
    forward = [(f"{noun} {at + 1} of the id", at) for at in range(count)]
    return forward + [(f"{noun} {at} from the id's end", -at) for at in range(1, count + 1)]


def _characters(ids: Sequence[str]) -> Iterator[tuple[str, Codes]]:
    for name, at in _places("character", min(max(map(len, ids)), _MOST_CHARACTERS)):
        yield name, as_codes(video[at : at + 1 or None] for video in ids)


def _distinct(pieces: dict[str, Codes]) -> dict[str, Codes]:
    """Leaves out the pieces that never change, or that group the ids as an earlier one does."""
    names = {codes.tobytes(): name for name, codes in reversed(pieces.items()) if codes.any()}
    return {name: codes for name, codes in pieces.items() if name in names.values()}


def _is_code(piece: Codes, labels: Codes, needed: float) -> bool:
    return (
        len(np.unique(piece)) <= _VALUES_PER_CLASS * len(np.unique(labels))
        and errors_avoided(piece, labels) >= _STRONG_CODE
        and evidence_of_groups(piece, labels) >= needed
    )


def _pattern_in(labels: Codes, needed: float) -> str:
    """Looks for three patterns in a sequence of labels. Each gets a third of the false alarms."""
    needed += log(3)
    is_sorted = kappa(_class_by_class(labels), labels) >= _STRONG_ORDER
    if is_sorted and evidence_of_repeats(labels, 1) >= needed:
        return "the videos are numbered class by class"
    if _takes_turns(labels):
        before = np.append(labels.max() + 1, labels[:-1])
        if evidence_of_groups(before, labels) >= needed:
            return "the classes follow each other in a fixed order"
    has_changed = False
    for lag in range(1, min(len(labels) // 2, _LONGEST_CYCLE) + 1):
        agreement = kappa(labels[:-lag], labels[lag:])
        # Labels that merely change slowly agree at every shorter lag too.
        repeats = has_changed and agreement >= _STRONG_ORDER
        if repeats and evidence_of_repeats(labels, lag) >= needed + log(lag * (lag - 1)):
            return f"the labels repeat every {lag} videos"
        has_changed |= agreement <= 0
    return ""


def _class_by_class(labels: Codes) -> Codes:
    """Sorts the labels so that each class lies together, about where most of it is now."""
    middles = np.zeros(labels.max() + 1)
    for label in np.unique(labels):
        middles[label] = np.median(np.flatnonzero(labels == label))
    return labels[np.lexsort((labels, middles[labels]))]


def _takes_turns(labels: Codes) -> bool:
    """Tells whether each class is usually followed by one other, which follows no other class."""
    runs = labels[np.append(True, labels[1:] != labels[:-1])]
    classes = np.unique(runs[:-1])
    followers = [np.bincount(runs[1:][runs[:-1] == label]) for label in classes]
    is_cycle = len({counts.argmax() for counts in followers}) == len(classes) > 2
    return is_cycle and errors_avoided(runs[:-1], runs[1:]) >= _STRONG_ORDER
