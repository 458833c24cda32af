"""Matches media files to the ids of a split."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from scorer.names import Key, VideoIndex, is_image_file, is_video_file, path_of, words
from scorer.problems import Fault, Findings

UNLABELLED = Fault("unlabelled_video", "A video has no labels", "Label every video, or remove it.")
TWICE = Fault("two_video_files", "Two video files have one id", "Keep one file for each id.")
_MISSING = Fault(
    "missing_video_file", "An id has no video file", "Add each video's file, named after its id."
)
_UNNUMBERED = Fault(
    "unnumbered_image",
    "The images in a video's folder do not each have a number of their own",
    "Name a video's images by frame, such as 00001.jpg.",
)
_SIDE = re.compile(r"[_ -](left|right)$", re.IGNORECASE)
_INNER_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MOST_PARTS = 4  # Of a path that together make an id.


@dataclass
class Recording:
    """The media that are named after one id, or after the X of X_left and X_right."""

    name: str
    files: list[Path] = field(default_factory=list)  # At most one video, image and sound.
    frames: dict[str, Path] = field(default_factory=dict)  # Face crops, by their numbers.


class PathIndex:
    """Tells which id a file or folder is named after."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._ids = {words(each): each for each in ids}
        self._index = VideoIndex(self._ids.values())

    def exact(self, path: Path) -> str | None:
        """Finds the id that is the whole name, perhaps with folders: F007/T1 is F007_T1."""
        parts = path_of(path.as_posix())[-_MOST_PARTS:]
        keys = (words(" ".join(parts[start:])) for start in range(len(parts)))
        return next(filter(None, map(self._ids.get, keys)), None)

    def mentioned(self, path: Path) -> str | None:
        """Finds an id inside the file's name, as in LeftVideoSN001_comp, or inside its folder's."""
        names = (path.stem, _INNER_CAPITAL.sub(" ", path.stem), path.parent.name)
        found: list[str] = next(filter(None, (self._index.find(name)[0] for name in names)), [])
        return self.exact(path) or (found[0] if len(found) == 1 else None)


def recording_of(video: str) -> str:
    """Gives the id of the video that two labelled people, X_left and X_right, share."""
    return _SIDE.sub("", video)


def frame_number(image: Path) -> str:
    """Gives the last number in an image's name, or ""."""
    return "".join(re.findall(r"\d+", image.stem)[-1:])


def match_media(
    own: Sequence[Path], shared: Sequence[Path], videos: Sequence[str], findings: Findings
) -> tuple[dict[str, list[Recording]], list[Path]]:
    """Gives each id's recordings, its own before a shared one, and the unmatched `own` files.

    A split has media for every id, or for none.
    """
    index = PathIndex([*map(recording_of, videos), *videos])
    found: dict[Key, Recording] = {}
    cropped: set[Path] = set()
    for folder, images in _crops([*own, *shared], index).items():
        frames = {frame_number(path): path for path in images if frame_number(path)}
        if len(frames) < len(images):
            findings.add(_UNNUMBERED, folder)
        found[words(folder)] = Recording(folder, frames=frames)
        cropped.update(images)
    owned, left_over = set(own), []
    for path in [path for path in (*own, *shared) if path not in cropped]:
        if name := index.mentioned(path) if path in owned else index.exact(path):
            files = found.setdefault(words(name), Recording(name)).files
            if twin := next((other for other in files if _kind(other) == _kind(path)), None):
                findings.add(TWICE, name, f"{twin.name} and {path.name}")
            else:
                files.append(path)
        elif path in owned:
            left_over.append(path)
    media = {}
    for video in videos if found else ():
        keys = dict.fromkeys([words(video), words(recording_of(video))])
        media[video] = [found[key] for key in keys if key in found]
        if not media[video]:
            findings.add(_MISSING, video)
    return media, left_over


def _kind(path: Path) -> tuple[bool, bool]:
    return is_video_file(path.name), is_image_file(path.name)


def _crops(paths: Iterable[Path], index: PathIndex) -> dict[str, list[Path]]:
    """Finds the images that lie in a folder named after an id, unless that is one still image."""
    folders = defaultdict(list)
    images: defaultdict[str, list[Path]] = defaultdict(list)
    for path in paths:
        if is_image_file(path.name):
            folders[path.parent].append(path)
    for folder, found in folders.items():
        if name := index.exact(folder):
            images[name] += found
    return {
        name: found
        for name, found in images.items()
        if len(found) > 1 or (found[0].stem.isdigit() and words(found[0].stem) != words(name))
    }
