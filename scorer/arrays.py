"""Checks labels and confidences that arrive as arrays or words instead of files."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scorer.problems import Fault, Findings, Unreadable, counted
from scorer.protocol import AuProtocol, Protocol
from scorer.reading.au_header import header_of
from scorer.reading.au_layout import check_names
from scorer.reading.au_tables import WRONG_ROWS
from scorer.reading.au_track import SOME_CONFIDENCES
from scorer.reading.emotions import emotion_index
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
    try:
        table = np.asarray(_in_named_order(values, protocol))
    except ValueError as error:
        raise Unreadable(_wrong_shape(protocol), "its rows differ in length") from error
    is_table = table.ndim == 2 and len(table) > 0 and table.dtype.kind in "biuf"
    if not is_table or table.shape[1] not in (protocol.columns, len(protocol.aus)):
        raise Unreadable(_wrong_shape(protocol), f"shape {table.shape}, type {table.dtype}")
    if frames not in (None, len(table)):
        raise Unreadable(WRONG_ROWS, f"{counted(len(table), 'row')} for {frames} frames")
    if table.shape[1] == protocol.columns:
        return table
    full = np.zeros((len(table), protocol.columns), table.dtype)
    full[:, protocol.scored_columns] = table
    return full


def _in_named_order(values: Any, protocol: AuProtocol) -> Any:
    """A data frame's names decide which column is which, as a file's header does."""
    names = list(getattr(values, "columns", ()))
    header = header_of(tuple(map(str, names)), protocol) if names else None
    if not (header and header.aus):
        return values
    check_names(header, protocol)
    columns = {au: values[names[at]] for at, au in header.aus.items()}
    absent = np.zeros(len(values), np.bool_)
    return np.column_stack([columns.get(au, absent) for au in range(1, protocol.columns + 1)])


def _wrong_shape(protocol: AuProtocol) -> Fault:
    return Fault(
        "wrong_columns",
        "An array has the wrong shape or type",
        f"Give numbers as frames x {protocol.columns}, or frames x {len(protocol.aus)} in the order"
        f" {', '.join(protocol.classes)}.",
    )


def _binary(table: NDArray[Any]) -> NDArray[np.bool_]:
    labels = table.astype(np.bool_)
    if (is_bad := labels != table).any():
        row, at = np.argwhere(is_bad)[0]
        value = str(table[row, at])
        raise Unreadable(label_fault(value), f"AU{at + 1} is {value} in frame {row + 1}")
    return labels
