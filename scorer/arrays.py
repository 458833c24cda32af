"""Checks labels and confidences that arrive as arrays or words instead of files."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scorer.problems import Fault, Findings, Unreadable, counted
from scorer.protocol import AuProtocol, Protocol
from scorer.reading.au_tables import WRONG_ROWS
from scorer.reading.emotions import emotion_index
from scorer.reading.submission import SOME_CONFIDENCES
from scorer.reading.values import BAD_CONFIDENCE, label_fault

Labels = Mapping[str, ArrayLike]

MISSING = Fault("missing_video", "A video is missing", "Give labels for every video.")


def checked_labels(
    protocol: Protocol, labels: Labels, videos: Sequence[str], frames: Mapping[str, int]
) -> dict[str, Any]:
    """For each video, a bool table of frames x columns or an emotion's index."""
    findings = Findings()
    checked: dict[str, Any] = {}
    for video in videos:
        try:
            if video not in labels:
                raise Unreadable(MISSING)
            if isinstance(protocol, AuProtocol):
                checked[video] = _binary(_full_table(labels[video], protocol, frames.get(video)))
            else:
                checked[video] = emotion_index(str(labels[video]), protocol)
        except Unreadable as error:
            findings.add_unreadable(error, video)
    findings.refuse_if_any()
    return checked


def checked_confidences(
    protocol: Protocol, confidences: Labels, frames: Mapping[str, int]
) -> dict[str, NDArray[np.float64]]:
    """For each video, a float table of frames x scored AUs."""
    if not isinstance(protocol, AuProtocol):
        raise ValueError("Only the AU track takes confidences.")
    findings, checked = Findings(), {}
    for video, count in frames.items():
        try:
            if video not in confidences:
                raise Unreadable(SOME_CONFIDENCES)
            table = _full_table(confidences[video], protocol, count)[:, protocol.scored_columns]
            checked[video] = table.astype(np.float64)
            if len(bad := np.argwhere(~np.isfinite(checked[video]))):
                row, at = bad[0]
                detail = f"{protocol.classes[at]} is {table[row, at]} in frame {row + 1}"
                raise Unreadable(BAD_CONFIDENCE, detail)
        except Unreadable as error:
            findings.add_unreadable(error, video)
    findings.refuse_if_any()
    return checked


def _full_table(values: ArrayLike, protocol: AuProtocol, frames: int | None) -> NDArray[Any]:
    table, scored = np.asarray(values), len(protocol.aus)
    is_table = table.ndim == 2 and len(table) > 0 and table.dtype.kind in "biuf"
    if not is_table or table.shape[1] not in (protocol.columns, scored):
        fault = Fault(
            "wrong_columns",
            "An array has the wrong shape or type",
            f"Give numbers as frames x {protocol.columns}, or frames x {scored} in the order"
            f" {', '.join(protocol.classes)}.",
        )
        raise Unreadable(fault, f"shape {table.shape}, type {table.dtype}")
    if frames not in (None, len(table)):
        raise Unreadable(WRONG_ROWS, f"{counted(len(table), 'row')} for {frames} frames")
    if table.shape[1] == protocol.columns:
        return table
    full = np.zeros((len(table), protocol.columns), table.dtype)
    full[:, protocol.scored_columns] = table
    return full


def _binary(table: NDArray[Any]) -> NDArray[np.bool_]:
    labels = table.astype(np.bool_)
    if len(bad := np.argwhere(labels != table)):
        row, at = bad[0]
        value = str(table[row, at])
        raise Unreadable(label_fault(value), f"AU{at + 1} is {value} in frame {row + 1}")
    return labels
