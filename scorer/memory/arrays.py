"""Checks labels and confidences that arrive as arrays, tensors or words instead of files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from scorer.memory import Labels
from scorer.memory.shapes import as_table
from scorer.metrics.base import Array
from scorer.problems import Fault, Findings, Problem, Refused, Unreadable, counted, listed, quoted
from scorer.reading.values import BAD_CONFIDENCE, label_fault
from scorer.rules.rules import Rules

_PLAIN = (str, int, float, list, tuple, np.ndarray, np.generic)

MOST_NAMED = 5
NEEDS_THRESHOLD = Fault(
    "probability",
    "A label is a probability, not 0 or 1",
    "Pass threshold=0.5, or a threshold for each target.",
)
WRONG_ROWS = Fault(
    "wrong_rows",
    "An array has the wrong number of rows",
    "Give one row for each frame that is asked for, also where there is no face.",
)


def label_tables(
    rules: Rules, labels: Labels, videos: Sequence[str], frames: Mapping[str, int], is_truth: bool
) -> list[Array]:
    """Gives tables of rows x columns that, laid end to end, hold the videos' labels in order."""
    kind = rules.kind

    def checked(given: Any, rows: int | None) -> Array:
        table = _with_rows(as_table(given, rules, is_truth), rows)
        if not kind.is_evidently_valid(table) and (is_bad := kind.invalid(table, is_truth)).any():
            row, column = np.argwhere(is_bad)[0]
            fault = _bad_label(rules, table[row, column], is_truth)
            raise Unreadable(fault, _cell(rules, table, row, column))
        return table.astype(kind.truth_type if is_truth else kind.prediction_type, copy=False)

    return _each_video(rules, labels, videos, frames, checked)


def confidence_tables(
    rules: Rules, confidences: Labels, videos: Sequence[str], frames: Mapping[str, int]
) -> list[Array]:
    """Gives tables of rows x targets, like `label_tables`."""

    def checked(given: Any, rows: int | None) -> Array:
        table = scored_part(_with_rows(as_table(given, rules, False), rows), rules)
        if not np.isfinite(table).all():
            row, column = np.argwhere(~np.isfinite(table))[0]
            raise Unreadable(BAD_CONFIDENCE, _cell(rules, table, row, column, rules.targets))
        return table

    return _each_video(rules, confidences, videos, frames, checked)


def scored_part(table: Array, rules: Rules) -> Array:
    """Drops the columns of FERA's wide table that are not scored."""
    return table[:, rules.scored_columns] if table.shape[1] == rules.columns else table


def _each_video(
    rules: Rules,
    given: Labels,
    videos: Sequence[str],
    frames: Mapping[str, int],
    checked: Callable[[Any, int | None], Array],
) -> list[Array]:
    if rules.unit == "video":
        try:  # all clips at once; only a fault makes it worth looking at each
            clips = [given[video] for video in videos]
            if all(isinstance(clip, _PLAIN) for clip in clips):
                return [checked(clips, len(videos))]
        except (KeyError, Unreadable):
            pass
    errors: dict[Fault, dict[str, str]] = {}
    tables, missing = [], _missing(given, videos)
    for video in videos:
        try:
            if video not in given:
                raise Unreadable(missing)
            if rules.unit == "video":
                tables.append(checked(_as_one_row(given[video]), 1))
            else:
                tables.append(checked(given[video], frames.get(video)))
        except Unreadable as error:
            errors.setdefault(error.fault, {})[video] = error.detail
    if errors:
        raise Refused(_problem(fault, details) for fault, details in errors.items())
    return tables


def _missing(given: Labels, videos: Sequence[str]) -> Fault:
    remedy = "Give values for every video."
    if others := sorted(given.keys() - set(videos)):
        remedy += f" These keys name none: {listed(list(map(quoted, others)), 3)}."
    return Fault("missing_video", "A video is missing", remedy)


def _problem(fault: Fault, details: Mapping[str, str]) -> Problem:
    """Names each video of a few. A fault in many comes from the code, so one example will do."""
    shown = list(details)
    if len(details) > MOST_NAMED:
        fault = fault._replace(cause=f"{fault.cause} ({len(details)} videos), first")
        shown = shown[:1]
    findings = Findings()
    for video in shown:
        findings.add(fault, video, details[video])
    return replace(findings.problems()[0], videos=tuple(details))


def _as_one_row(clip: Any) -> Any:
    if hasattr(clip, "to_frame") and hasattr(clip, "index"):  # a pandas row keeps its names
        return clip.to_frame().T
    if getattr(clip, "ndim", 0) == 2 or hasattr(clip, "columns"):
        return clip
    return clip[None] if hasattr(clip, "detach") else [clip]


def _with_rows(table: Array, rows: int | None) -> Array:
    if rows is not None and len(table) != rows:
        raise Unreadable(WRONG_ROWS, f"{counted(len(table), 'row')} for {counted(rows, 'frame')}")
    return table


def _cell(rules: Rules, table: Array, row: int, column: int, names: Sequence[str] = ()) -> str:
    """Says which cell is faulty and what it holds."""
    if not names and table.shape[1] == rules.columns:
        names = [f"AU{au}" for au in range(1, rules.columns + 1)]
    name = (names or rules.targets or ["the class"])[column]
    place = f" in row {row + 1}" if rules.unit == "frame" else ""
    return f"{name} is {table[row, column]}{place}"


def _bad_label(rules: Rules, value: Any, is_truth: bool) -> Fault:
    remedy = f"Give {rules.kind.expected(is_truth)}."
    if rules.values != "binary":
        return Fault("bad_value", "A value is not allowed", remedy)
    fault = label_fault(str(value))
    if fault.code == NEEDS_THRESHOLD.code and not is_truth:
        return NEEDS_THRESHOLD
    return fault._replace(remedy=remedy)


def widened(table: Array, rules: Rules) -> Array:
    """Puts the scored AUs in their columns of FERA's wide table, with 0 in the others."""
    if table.shape[1] == rules.width:
        return table
    wide = np.zeros((len(table), rules.width), table.dtype)
    wide[:, rules.scored_columns] = table
    return wide
