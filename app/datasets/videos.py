"""Finds the video files of a split and checks them against its manifest."""

import importlib.util
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import scorer
from app.core.files import sha256_of
from scorer.names import is_video_file
from scorer.problems import Fault, Findings

_UNLABELLED = Fault("unlabelled_video", "A video has no labels", "Add its labels or remove it.")
_MISSING = Fault("missing_video_file", "Labels have no video file", "Add it, named after its id.")
_TWICE = Fault("two_video_files", "Two video files have one id", "Keep one.")
_UNREADABLE = Fault("unreadable_video", "A video does not decode", "Use an intact copy.")
_ROW_COUNT = Fault(
    "frame_count", "Label rows and decoded frames differ", "Give one row for each frame."
)


@dataclass
class Videos:
    paths: dict[str, Path] = field(default_factory=dict)
    hashes: dict[str, str | None] = field(default_factory=dict)
    frames_checked: bool = False


def video_files(folder: Path) -> list[Path]:
    found = (
        Path(parent, name)
        for parent, _, names in os.walk(folder, followlinks=True)
        for name in names
    )
    return sorted(path for path in found if is_video_file(path.name) and path.name[0] != ".")


def find_videos(folder: Path, manifest: scorer.Manifest, findings: Findings) -> Videos:
    """A split has a file for every video, or for none."""
    videos = Videos(hashes=dict.fromkeys(manifest.videos))
    for path in video_files(folder):
        named = manifest.index.find(path.stem)[0] or manifest.index.find(path.parent.name)[0]
        if len(named) != 1:
            findings.add(_UNLABELLED, path.stem)
        elif videos.paths.setdefault(named[0], path) != path:
            findings.add(_TWICE, named[0])
    if not videos.paths:
        return videos
    for video in set(manifest.videos) - set(videos.paths):
        findings.add(_MISSING, video)
    for video, path in videos.paths.items():
        with path.open("rb") as file:
            videos.hashes[video] = sha256_of(file)
    if manifest.frames and importlib.util.find_spec("av"):
        _check_frames(videos.paths, manifest, findings)
        videos.frames_checked = True
    return videos


def _check_frames(paths: dict[str, Path], manifest: scorer.Manifest, findings: Findings) -> None:
    from baseline.errors import BaselineError
    from baseline.video import count_frames

    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        counts = {video: pool.submit(count_frames, path) for video, path in paths.items()}
    for video, count in counts.items():
        rows = manifest.frame_counts[video]
        if isinstance(count.exception(), BaselineError):
            findings.add(_UNREADABLE, video)
        elif count.result() != rows:
            findings.add(_ROW_COUNT, video, f"{rows} rows, {count.result()} frames")
