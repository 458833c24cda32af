"""Finds test labels among the companion files, which participants get as they are."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from scorer.data.truth import Truth
from scorer.datasets.companions import kind_of
from scorer.decoding import decoded
from scorer.names import VideoIndex, words
from scorer.problems import Fault, Findings, Refused
from scorer.reading.sources import Source, Upload
from scorer.reading.text import cells_of
from scorer.reading.truth import read_truth
from scorer.reading.values import is_value, number_in
from scorer.rules.rules import Rules

_HOLDS_LABELS = Fault(
    "labels_in_companion_file",
    "A file holds its video's test labels, and participants would get it",
    "Take the labels out of the test set's signals, transcripts and features.",
)
_NAMED_IN_EVERY_ROW = "in every row"
_TOP_BYTES, _TOP_LINES = 2**14, 50
_MOST_DIFFERING = 0.1  # An earlier version of the labels gives away nearly as much.


def check_free_of_labels(
    companions: Mapping[str, Mapping[str, Path]],
    truth: Truth,
    label_files: Sequence[Path],
    findings: Findings,
) -> None:
    """Notes the files that are copies of a label file, or that hold their video's labels."""
    by_name = {path.name: path for path in label_files}
    companions = {v: files for v, files in companions.items() if v in truth.manifest.spans}
    for video, files in companions.items():
        for path in files.values():
            is_copy = path.name in by_name and _top_of(path) == _top_of(by_name[path.name])
            if is_copy or _holds_labels(path, video, truth):
                findings.add(_HOLDS_LABELS, video, f"{path.parent.name}/{path.name}")
        may_be_by_target = truth.rules.unit == "frame" and len(files) > 1
        if may_be_by_target and _reads_as_labels(list(files.values()), video, truth):
            findings.add(_HOLDS_LABELS, video)
    if truth.rules.unit == "video":
        for subtask in truth.each_subtask:
            _check_columns(companions, subtask, findings)


def _top_of(path: Path) -> list[str]:
    with path.open("rb") as file:
        lines = decoded(file.read(_TOP_BYTES)).splitlines()
    return list(filter(None, map(str.strip, lines)))[:_TOP_LINES]


def _holds_labels(path: Path, video: str, truth: Truth) -> bool:
    if truth.rules.unit == "video" and path.stat().st_size > 2**20:
        return False
    with path.open("rb") as file:
        # As the video's own file, and as a table of several videos.
        uploads = (Upload(stem + path.suffix, file) for stem in (video, "labels"))
        return any(
            _reads_as_labels(one, video, subtask)
            for one in uploads
            for subtask in truth.each_subtask
        )


def _reads_as_labels(source: Source, video: str, truth: Truth) -> bool:
    try:
        read = read_truth(truth.rules, source, [video])
    except Refused as refusal:
        # The ends of events give most of them away, also without their classes.
        lacks_classes = truth.rules.has_events and refusal.problems[0].code == "missing_columns"
        if not (lacks_classes and truth.rules.classes[1:]):
            return False
        rules = replace(truth.rules, classes=(), metric="spotting_f1")
        alone = truth.subset([video])
        return _reads_as_labels(
            source, video, Truth(replace(alone.manifest, rules=rules), alone.raw)
        )
    rows = truth.manifest.spans[video]
    ours, theirs = truth.values[:, rows], read.values
    if truth.rules.unit == "frame":
        numbers = truth.manifest.frame_numbers[rows], read.manifest.frame_numbers
        _, here, there = np.intersect1d(*numbers, return_indices=True)
        ours, theirs = ours[:, here], theirs[:, there]
    if truth.rules.has_events:  # many a file reads as having none
        true, found = ({event[:2] for event in each.labels(video)} for each in (truth, read))
        return bool(true) and len(true ^ found) <= _MOST_DIFFERING * len(true)
    if ours.dtype == np.object_:
        return bool((ours == theirs).all())
    differing = ~np.isclose(ours, theirs, atol=0.005)
    active = (ours != 0) | (theirs != 0)
    return bool(ours.size and differing.sum() <= _MOST_DIFFERING * active.sum())


def _check_columns(
    companions: Mapping[str, Mapping[str, Path]], truth: Truth, findings: Findings
) -> None:
    """Notes the files that have their video's label in some column, or mention only its class.

    That can be chance in one video, so nearly all must agree, and with more than one label.
    """
    holding: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for video, files in companions.items():
        for name, path in files.items():
            for place in _places_of_label(path, _label_of(video, truth), truth.rules):
                holding[kind_of(name, video), place].append(video)
    for (name, place), videos in holding.items():
        is_usual = len(videos) >= (1 - _MOST_DIFFERING) * len(companions)
        varies = len({_label_of(video, truth) for video in videos}) > 1
        for video in videos if place == _NAMED_IN_EVERY_ROW or (is_usual and varies) else ():
            findings.add(_HOLDS_LABELS, video, f"{name}, {place}")


def _label_of(video: str, truth: Truth) -> tuple[float, ...]:
    return tuple(truth.values[:, truth.manifest.spans[video].start].tolist())


def _places_of_label(path: Path, label: tuple[float, ...], rules: Rules) -> Iterator[str]:
    """Yields where the label stands in a file's first rows."""
    if rules.kind.truth_type == np.object_:
        return
    lines = _top_of(path)
    rows = [cells_of(line, lines[-1]) for line in lines[1:] or lines]
    name, shift = None, 0
    if rules.values == "class":
        name, shift = rules.classes[int(label[0])], rules.numbered_from
        if VideoIndex(rules.classes).find(" ".join(lines))[0] == [name]:
            yield "by its name"
    for number, cells in enumerate(zip(*rows, strict=False), 1):
        if len(set(cells)) > 1:
            continue
        if name and words(cells[0]) == words(name) and len(cells) > 1 and not is_value(name):
            yield _NAMED_IN_EVERY_ROW
        elif cells[0] == name or np.isclose(number_in(cells[0]) - shift, label).any():
            yield f"column {number}"
