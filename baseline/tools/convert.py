"""Turns a folder of CERT, FACET, OpenFace or py-feat files into an AU submission."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from baseline.arrays import Floats, Indices
from baseline.data.split import SPARE_FRAMES, counted_from_zero
from baseline.errors import BaselineError
from baseline.tools.file import ToolFile
from baseline.tools.folder import ToolFolder, read_tool_folder
from scorer import Manifest, listed, preset


@dataclass(frozen=True)
class Conversion:
    """`labels` and `confidences` are frames x scored AUs, as `scorer.write_submission` takes."""

    labels: dict[str, NDArray[np.bool_]]
    confidences: dict[str, Floats]
    lacking: list[str]  # the scored AUs that no file holds, and that are never marked active
    notes: list[str]  # for the user: the thresholds, the lacking AUs, and what was bridged


def convert_folder(
    folder: Path,
    manifest: Manifest | None = None,
    threshold: float | None = None,
    track: str = "au",
) -> Conversion:
    """Convert the files. Without a manifest, each video is taken to end where its file does.

    Without a threshold, an AU is active where the tool itself says so, or else above
    `Tool.threshold`. The confidences are the tool's own values.
    """
    rules = manifest.rules if manifest else preset("au")
    if manifest and ((rules.unit, rules.values) != ("frame", "binary") or not rules.aus):
        raise BaselineError(f"The manifest is the {manifest.track} track's. Give an AU track's.")
    if threshold is not None and not np.isfinite(threshold):
        raise BaselineError(f"The threshold is {threshold}. Give a finite number.")
    read = read_tool_folder(folder, manifest.videos if manifest else None, track)
    aus = rules.classes
    ends = {video: int(file.channels.frames[-1]) + 1 for video, file in read.files.items()}
    asked = {video: _frames_asked(manifest, video, end) for video, end in ends.items()}
    counts = {video: int(frames[-1]) + 1 for video, frames in asked.items()}
    longer = [f"{v} ({ends[v]} for {counts[v]})" for v in ends if ends[v] > counts[v]]
    if longer and rules.exact_frames:  # Other challenges may ask for only a stretch of a video.
        raise BaselineError(
            f"Files run to more frames than their videos have: {listed(longer, 20)}. "
            "Run the tool on the videos as released, at their own frame rate."
        )
    _require_whole_videos(read, asked)

    labels, confidences = {}, {}
    for video, file in read.files.items():
        labels[video], confidences[video] = _decide(file, aus, asked[video], threshold)
    # Where nothing was measured, the confidence lies below every measured one.
    lowest = min(np.nanmin(table, initial=0) for table in confidences.values()) - 1
    for table in confidences.values():
        np.nan_to_num(table, copy=False, nan=lowest)

    held = {video: {*f.channels.series, *f.presence.series} for video, f in read.files.items()}
    lacking = [au for au in aus if not any(au in names for names in held.values())]
    notes = _threshold_notes(read, aus, threshold)
    if lacking:
        notes.append(f"scored AUs the files lack, never marked active: {', '.join(lacking)}")
    for au in aus:
        some = [video for video, names in held.items() if names and au not in names]
        if some and au not in lacking:
            notes.append(f"{au} is lacking, and never marked active, in: {listed(some)}")
    notes += read.notes
    if shorter := [f"{v} ({counts[v] - ends[v]})" for v in ends if ends[v] < counts[v]]:
        notes.append(f"frames after the file's end, which repeat its last: {listed(shorter)}")
    if not manifest:
        notes.append("no manifest, so each video is taken to end where its file does")
    if read.ignored:
        notes.append(f"files ignored: {listed(read.ignored)}")
    return Conversion(labels, confidences, lacking, notes)


def _frames_asked(manifest: Manifest | None, video: str, end: int) -> Indices:
    if manifest is None:
        return np.arange(end)
    return counted_from_zero(manifest.frame_numbers[manifest.spans[video]])


def _require_whole_videos(read: ToolFolder, asked: Mapping[str, Indices]) -> None:
    """Refuse files that start late or stop early, beyond the frames that they usually skip."""
    partial = []
    for video, file in read.files.items():
        frames = file.channels.frames
        skipped = file.channels.usual_gap
        (first, last), (start, end) = frames[[0, -1]] + 1, asked[video][[0, -1]] + 1
        if max(first - start, end - last) > SPARE_FRAMES + skipped:
            partial.append(f"{video} (frames {first} to {last} of {end})")
    if partial:
        raise BaselineError(
            f"Files cover only a part of their videos: {listed(partial, 20)}. "
            "Run the tool again on the whole videos, at their own frame rate."
        )


def _decide(
    file: ToolFile, aus: Sequence[str], frames: Indices, threshold: float | None
) -> tuple[NDArray[np.bool_], Floats]:
    """Give labels, and confidences that are NaN for a lacking AU or a frame without a face."""
    intensity, presence = file.channels.at(frames, aus).T, file.presence.at(frames, aus).T
    by_presence = [_goes_by_presence(file, au, threshold) for au in aus]
    level = file.tool.threshold if threshold is None else threshold
    labels = np.where(by_presence, presence > 0.5, intensity > level)
    confidences = np.where(np.isnan(intensity), presence, intensity)
    face = file.channels.face_at(frames)[:, None]
    return labels & face, np.where(face, confidences, np.nan)


def _goes_by_presence(file: ToolFile, au: str, threshold: float | None) -> bool:
    return au in file.presence.series and (threshold is None or au not in file.channels.series)


def _threshold_notes(read: ToolFolder, aus: Sequence[str], threshold: float | None) -> list[str]:
    """List the thresholds in force, each with the AUs it decides."""
    level = read.tool.threshold if threshold is None else threshold
    rules: dict[str, dict[str, None]] = {}
    for au in aus:
        for file in read.files.values():
            if _goes_by_presence(file, au, threshold):
                rules.setdefault("presence flag is 1", {})[au] = None
            elif au in file.channels.series:
                rules.setdefault(f"{read.tool.scale} is above {level:g}", {})[au] = None
    return [
        f"threshold: active where {read.tool.name}'s {rule} ({', '.join(names)})"
        for rule, names in rules.items()
    ]
