"""FERA 2011's dialect of file names, for rules with a `file_suffix`.

A video's id may stand anywhere in the name, as in svm_TEST-001.csv, or else in a folder.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from scorer.names import Key, VideoIndex, fera_id, in_order, words
from scorer.problems import Fault, Findings, Unreadable, quoted
from scorer.reading.ids import VideoIds
from scorer.reading.origins import Origin, Schema
from scorer.reading.text import cells_of
from scorer.reading.values import is_value
from scorer.rules.tracks import preset

CONFLICT = Fault(
    "conflicting_names",
    "A file's name and folder point to different videos",
    "Rename or move the file so that its path names one video.",
)
DUPLICATE = Fault(
    "duplicate_video",
    "There are two files or keys for one video",
    'Keep one for each video. A file of confidences needs a name that ends in "scores".',
)
DOCUMENT_NAME = re.compile(r"(?:read_?me|licen[cs]e|notes?|subjects|requirements|log)\b", re.I)
OTHER_TRACK = {"au": "emotion", "emotion": "au"}
_CONTENT = re.compile(
    r"(?:(?:^|[-_. ]+)(?:aus?|emotions?|labels?|(?:ground.?)?truth|gt|pred(?:ictions?)?))+$", re.I
)

Path = tuple[list[str], str]  # the folders, nearest first, and the stem


class _Name(NamedTuple):
    videos: list[str]
    is_in_stem: bool
    other_words: Key


def split_path(path: str) -> Path:
    *folders, name = path.split("/")
    return folders[::-1], name.rpartition(".")[0] or name


def name_origins(
    origins: list[Origin | None], paths: Sequence[Path], scores: Schema | None, ids: VideoIds
) -> list[Origin | None]:
    """Gives the origins their videos, and drops those that are no data."""
    kept = [(origin, path) for origin, path in zip(origins, paths, strict=True) if origin]
    if not kept:
        return origins
    suffix, videos, are_certain = kept[0][0].schema.rules.file_suffix, ids.known, True
    if ids.is_open:
        videos, are_certain = _videos_in((path for _, path in kept), suffix)
    index, unrelated, in_stem, in_folder = VideoIndex(videos), set(), set(), []
    for origin, path in kept:
        name = _name_in(path, index)
        if not name.videos:
            continue
        origin.video, origin.is_video_certain = name.videos[0], are_certain
        if "scores" in name.other_words:
            origin.schema = scores or origin.schema
        if name.videos[1:]:
            origin.report(CONFLICT, f"{quoted(origin.name)} also names {name.videos[1]}")
        elif "scores" in name.other_words and not scores:
            unrelated.add(origin)
        elif OTHER_TRACK[suffix] in name.other_words and suffix not in name.other_words:
            origin.report(wrong_track(suffix), quoted(origin.name))
            in_folder.append(origin)
        elif name.is_in_stem:
            in_stem.add((origin.video, origin.schema))
        else:
            in_folder.append(origin)
    # Other files count for a video only where none has its id in the name.
    unrelated.update(origin for origin in in_folder if (origin.video, origin.schema) in in_stem)
    if in_stem or in_folder:
        unrelated.update(origin for origin, _ in kept if origin.video is None)
    return [None if origin in unrelated else origin for origin in origins]


def _name_in(path: Path, index: VideoIndex) -> _Name:
    folders, stem = path
    in_stem, others = index.find(stem)
    in_folder: list[str] = []
    for folder in folders:
        in_folder, _ = index.find(folder)
        if len(in_folder) == 1:
            break
        in_folder = []  # such as "test_001 to test_071"
    if in_stem:
        return _Name(list(dict.fromkeys(in_folder + in_stem)), True, others)
    if not in_folder or DOCUMENT_NAME.match(stem):
        return _Name([], False, others)
    foreign = fera_id(stem)
    return _Name([*in_folder, foreign] if foreign else in_folder, False, others)


def _videos_in(paths: Iterable[Path], suffix: str) -> tuple[tuple[str, ...], bool]:
    """Gives the videos that label files are named after, and whether those are certain."""
    certain: dict[Key, str] = {}
    possible: dict[Key, str] = {}
    for folders, stem in paths:
        if DOCUMENT_NAME.match(stem) or "scores" in words(stem):
            continue
        bare, folder = _CONTENT.sub("", stem).rstrip("-_. "), next(iter(folders), "")
        has_suffix = bool(bare) and bare != stem and words(stem)[-1:] == (suffix,)
        video = next(filter(None, map(fera_id, [stem, *folders])), None)
        if has_suffix and (not video or words(video) != words(bare) == words(folder)):
            video = bare
        if video:
            certain.setdefault(words(video), video)
        elif bare or folder:
            possible.setdefault(words(bare or folder), bare or folder)
    # Among files that follow the pattern, a lone "results.txt" is unrelated, and not a video.
    follows = len(certain) >= len(possible) or len(certain) > 1
    found = certain if follows else certain | possible
    # One file such as test-emotion.csv may as well be a table of all videos.
    return in_order(video for key, video in found.items() if key), follows and len(found) > 1


def wrong_track(suffix: str) -> Fault:
    titles = {"au": "AU", "emotion": "emotion"}
    this, other = titles[suffix], titles[OTHER_TRACK[suffix]]
    return Fault(
        "wrong_track",
        f"These are files for the {other} track",
        f"Send your {this} files here, and these to the {other} track.",
    )


def check_track(lines: Sequence[str], suffix: str) -> None:
    """Raises `Unreadable` if lines that could not be read are those of FERA's other track."""
    for cells in map(cells_of, lines):
        if suffix == "au":
            is_other = any(preset("emotion").index_of(cell) is not None for cell in cells)
        else:
            is_other = sum(map(is_value, cells[:50])) >= len(preset("au").targets)
        if is_other:
            raise Unreadable(wrong_track(suffix))


def match_names(
    names: Sequence[str], videos: Sequence[str] | None = None, track: str = "au"
) -> dict[str, str]:
    """Returns the name of each video's file, found as FERA's are, or raises `Refused`.

    Without `videos`, the ids are taken from the names. Videos without a file are left out.

    >>> match_names(["out/test_001.csv", "test_002.npy", "notes.txt"], track="pain")
    {'test_001': 'out/test_001.csv', 'test_002': 'test_002.npy'}
    """
    paths = list(map(split_path, names))
    videos = _videos_in(paths, track)[0] if videos is None else videos
    index, findings = VideoIndex(videos), Findings()
    ranked: dict[str, dict[tuple[bool, bool], str]] = {}
    for file, path in zip(names, paths, strict=True):
        found, is_in_stem, others = _name_in(path, index)
        if found[1:]:
            findings.add(CONFLICT, found[0], f"{quoted(file)} also names {found[1]}")
        elif found and (OTHER_TRACK.get(track) not in others or track in others):
            rank = "scores" not in others, is_in_stem
            if (first := ranked.setdefault(found[0], {}).setdefault(rank, file)) != file:
                findings.add(DUPLICATE, found[0], f"{quoted(first)} and {quoted(file)}")
    findings.refuse_if_any()
    return {video: ranked[video][max(ranked[video])] for video in videos if video in ranked}
