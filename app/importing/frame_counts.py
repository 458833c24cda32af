"""Compares the number of label rows with that of the decoded frames."""

from pathlib import Path

import scorer
from app.datasets.splits import LabelledVideos
from scorer import Fault, Findings

_ROW_COUNT = Fault(
    "frame_count", "Label rows and decoded frames differ", "Give one row for each frame."
)


def compare_frames(split: LabelledVideos, findings: Findings) -> None:
    """Notes the videos whose label rows do not fit their decoded frames.

    FERA's files have no other way to name a frame than by its row, so there that is a fault.
    """
    manifest, media = split.truth.manifest, split.media
    if manifest.rules.unit != "frame" or manifest.rules.frame_seconds:
        return
    for video, files in media.files.items():
        for path in files.values():
            if scorer.is_video_file(path.name) and media.lengths[path]:
                split.frames_checked = True
                if counts := _miscount(manifest, video, media.lengths[path]):
                    split.miscounts[video] = counts
                    if manifest.rules.exact_frames:
                        hint = _hint(path, media.lengths[path], manifest.frame_counts[video])
                        findings.add(_ROW_COUNT, video, f"{counts}. {hint}".strip(". "))


def _miscount(manifest: scorer.Manifest, video: str, decoded: int) -> str:
    """Gives both counts if they do not fit. A coded stretch only has to lie within the video."""
    rows = manifest.frame_counts[video]
    last = int(manifest.frame_numbers[manifest.spans[video].stop - 1])
    if last == rows:
        return f"{rows} rows, {decoded} frames" if rows != decoded else ""
    return f"rows up to frame {last}, {decoded} frames" if last > decoded else ""


def _hint(path: Path, decoded: int, rows: int) -> str:
    from baseline.video import miscount_hint

    return miscount_hint(path, decoded, rows)
