"""Reads a per-frame file of CERT, FACET, OpenFace or py-feat into `Channels`."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from baseline.arrays import Floats
from baseline.channels import (
    EMOTION_CHANNELS,
    EYE_DISTANCE,
    PAPER_CHANNELS,
    POSE,
    SMILE,
    Channels,
    au_channel,
    select,
)
from baseline.errors import BaselineError
from baseline.settings import PoseUnit
from baseline.tools.formats import Tool, eye_centres, infer_pose_unit, recognise
from baseline.tools.table import Table, read_table

_EMOTION_SYNONYMS = {"joy": "joy|happy|happiness", "sadness": "sad|sadness"}


@dataclass(frozen=True)
class ToolFile:
    """One video as a tool saw it. Only what the file holds is there."""

    tool: Tool
    channels: Channels  # AU intensity or evidence, smile, pose, eye distance and emotions
    presence: Channels  # the tool's own 0-or-1 decision per AU, which only OpenFace gives
    notes: list[str]  # what was bridged, chosen or inferred, in words for the user
    pose_unit: PoseUnit  # as the file has its angles

    @property
    def lacking(self) -> list[str]:
        """Those of the paper's 25 channels that the file does not hold."""
        return select(PAPER_CHANNELS, self.channels.series)[1]


def read_tool_file(path: Path, pose_unit: PoseUnit | None = None) -> ToolFile:
    """Recognise the tool by its header and read the file, or raise `BaselineError`.

    `pose_unit` says which unit a py-feat file uses, in place of inferring it.
    """
    table = read_table(path)
    tool = recognise(table)
    table, frames = _frames(table, tool)
    intensity, presence = (
        {au_channel(au): table.numbers(key) for au, key in tool.aus(table, pattern).items()}
        for pattern in (tool.intensity, tool.presence)
    )
    if tool.scale == "probability":
        _require_probabilities(table, intensity)
    has_face = np.isfinite([*intensity.values(), *presence.values()]).sum(axis=0) > 0
    if tool.face_flag:
        has_face &= ~(table.numbers(tool.face_flag) <= 0)

    numbered = {"frame", "frameno", "file"}.intersection(table.keys)
    notes = [] if numbered else ["no frame numbers, so rows are taken as consecutive frames"]
    pose = np.array([table.numbers(key) for key in tool.pose])
    unit = tool.pose_unit or pose_unit
    if unit is None:
        unit = infer_pose_unit(table, pose)
        if np.isfinite(pose).any():
            notes.append(f"pose taken to be in {unit}")
    left, right = eye_centres(table, tool)
    series = {
        **intensity,
        SMILE: table.numbers("smiledetector"),
        **dict(zip(POSE, np.degrees(pose) if unit == "radians" else pose, strict=True)),
        EYE_DISTANCE: np.abs(right - left),
        **_emotions(table),
    }

    rows = _main_face(frames, has_face, *_size_and_place(table, left, right))
    if crowded := np.count_nonzero(np.bincount(frames[has_face]) > 1):
        notes.append(f"frames with several faces, of which the main one is kept: {crowded}")

    def of_main_face(columns: dict[str, Floats]) -> Channels:
        faces = has_face[rows]
        kept = {name: np.where(faces, values[rows], np.nan) for name, values in columns.items()}
        measured = {name: values for name, values in kept.items() if np.isfinite(values).any()}
        return Channels(measured, frames[rows], faces)

    channels = of_main_face(series)
    return ToolFile(tool, channels, of_main_face(presence), notes + _gap_notes(channels), unit)


def _frames(table: Table, tool: Tool) -> tuple[Table, NDArray[np.int64]]:
    """Give the rows that are frames, and their numbers counted from 0."""
    table, frames = tool.frames(table)
    if not table.rows:
        raise BaselineError(f"{table.path}: no frames under the header. Run {tool.name} again.")
    return table, table.frame_numbers(frames, tool.first_frame)


def _require_probabilities(table: Table, aus: dict[str, Floats]) -> None:
    """Refuse intensities under py-feat's column names, which its threshold would misread."""
    for au, values in aus.items():
        if (outside := (values < 0) | (values > 1)).any():
            row = int(outside.argmax())
            cause = f"{au} is {values[row]:g}, but py-feat's columns hold probabilities from 0 to 1"
            raise table.fault(row, cause)


def _emotions(table: Table) -> dict[str, Floats]:
    series = {}
    for emotion in EMOTION_CHANNELS:
        pattern = rf"({_EMOTION_SYNONYMS.get(emotion, emotion)})(evidence|v\d+)?"
        if keys := [key for key in table.keys if re.fullmatch(pattern, key)]:
            series[emotion] = table.numbers(keys[0])
    return series


def _size_and_place(
    table: Table, left: NDArray[np.complex128], right: NDArray[np.complex128]
) -> tuple[Floats, NDArray[np.complex128]]:
    """Tell how large each row's face is and where, from its box if the tool gives one."""
    if "facerectwidth" not in table.keys:
        return np.abs(right - left), (left + right) / 2
    width, x, y = (table.numbers(f"facerect{part}") for part in ("width", "x", "y"))
    return width, x + 1j * y


def _main_face(
    frames: NDArray[np.int64],
    has_face: NDArray[np.bool_],
    size: Floats,
    place: NDArray[np.complex128],
) -> NDArray[np.intp]:
    """Pick each frame's row, in order: the face nearest to where the largest face usually is.

    Taking the largest of each frame would flit between two people of like size.
    """

    def least(cost: Floats) -> NDArray[np.intp]:
        order = np.lexsort((cost, ~has_face, frames))
        return order[np.unique(frames[order], return_index=True)[1]]

    largest = least(-size)
    places = np.sort(place[largest][has_face[largest] & np.isfinite(place[largest])])
    return least(np.abs(place - places[len(places) // 2])) if len(places) else largest


def _gap_notes(channels: Channels) -> list[str]:
    faces = channels.has_face
    counts = {
        "frames with no face": np.count_nonzero(~faces),
        "frames skipped": channels.frames[-1] + 1 - len(faces),
        "empty values in frames with a face": sum(
            np.count_nonzero(np.isnan(values[faces])) for values in channels.series.values()
        ),
    }
    return [f"{what}: {count}" for what, count in counts.items() if count]
