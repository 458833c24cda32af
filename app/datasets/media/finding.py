"""Matches media files to the ids of a split."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import scorer
from scorer import Fault, Findings, words

_UNLABELLED = Fault("unlabelled_video", "A video has no labels", "Add its labels or remove it.")
_MISSING = Fault("missing_video_file", "Labels have no video file", "Add it, named after its id.")
_TWICE = Fault("two_video_files", "Two video files have one id", "Keep one.")
_UNNUMBERED = Fault(
    "unnumbered_image",
    "The images in a video's folder do not each have a number of their own",
    "Name them by frame, such as 00001.jpg.",
)
_SIDE = re.compile(r"[_ -](left|right)$", re.IGNORECASE)


@dataclass
class Media:
    """A split's media files. A file's name in the download says no more than its id."""

    # For each id, its files by their names in the download.
    files: dict[str, dict[str, Path]] = field(default_factory=dict)
    sha256: dict[Path, str] = field(default_factory=dict)
    # For each id, one hash of its files, or None if it has none.
    fingerprints: dict[str, str | None] = field(default_factory=dict)
    # The frames that decode, or for audio the samples.
    lengths: dict[Path, int] = field(default_factory=dict)

    @property
    def by_name(self) -> dict[str, Path]:
        return {name: path for files in self.files.values() for name, path in files.items()}


def recording_of(video: str) -> str:
    """Gives the id of the video that two labelled people, X_left and X_right, share."""
    return _SIDE.sub("", video)


def find_media(
    own: Sequence[Path], shared: Sequence[Path], manifest: scorer.Manifest, findings: Findings
) -> Media:
    """Gives each id its files. A split has media for every id, or for none.

    Each of the split's `own` files must belong to an id; of the `shared` ones, only some do.
    """
    ids = {words(video): video for video in manifest.videos}
    names = {words(recording_of(video)): recording_of(video) for video in manifest.videos} | ids
    owned = set(own)
    crops = _crops([*own, *shared], names)
    cropped = {path for paths in crops.values() for path in paths}
    found: defaultdict[str, dict[str, Path]] = defaultdict(dict)
    for path in [path for path in (*own, *shared) if path not in cropped]:
        name = names.get(words(path.stem))
        if path in owned and not name:
            name = _named_in(path, manifest)
            if not name:
                findings.add(_UNLABELLED, path.stem)
        if name and any(_kind(other) == _kind(path) for other in found[name].values()):
            findings.add(_TWICE, name)
        elif name:
            found[name][f"{name}/{name}{path.suffix.lower()}"] = path
    media = Media(fingerprints=dict.fromkeys(manifest.videos))
    for video in manifest.videos if found or crops else ():
        whole = found.get(video) or found.get(names[words(recording_of(video))], {})
        media.files[video] = whole | _numbered(video, crops.get(video, []), findings)
        if not media.files[video]:
            findings.add(_MISSING, video)
    return media


def _kind(path: Path) -> tuple[bool, bool]:
    return scorer.is_video_file(path.name), scorer.is_image_file(path.name)


def _named_in(path: Path, manifest: scorer.Manifest) -> str | None:
    """Finds the one id that a file's name mentions or, failing that, its folder's."""
    named = manifest.index.find(path.stem)[0] or manifest.index.find(path.parent.name)[0]
    return named[0] if len(named) == 1 else None


def _crops(paths: Iterable[Path], names: dict[tuple[str, ...], str]) -> dict[str, list[Path]]:
    """Finds the images that lie in a folder named after an id, unless that is one still image."""
    images = defaultdict(list)
    for path in paths:
        if scorer.is_image_file(path.name) and (video := names.get(words(path.parent.name))):
            images[video].append(path)
    return {
        video: found
        for video, found in images.items()
        if len(found) > 1 or (found[0].stem.isdigit() and words(found[0].stem) != words(video))
    }


def _numbered(video: str, crops: Sequence[Path], findings: Findings) -> dict[str, Path]:
    """Names each crop by the last number in its name, since the rest could tell a label."""
    numbers = {number: path for path in crops for number in re.findall(r"\d+", path.stem)[-1:]}
    if len(numbers) < len(crops):
        findings.add(_UNNUMBERED, video)
    return {f"{video}/{number}{path.suffix.lower()}": path for number, path in numbers.items()}
