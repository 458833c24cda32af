"""Which file belongs to which video."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scorer.names import Key, VideoIndex, fera_id, in_order, words
from scorer.problems import Fault, Findings, listed, quoted
from scorer.reading.entries import Entry

OTHER_TRACK = {"au": "emotion", "emotion": "au"}
CONFIDENCE_WORD = "scores"
DUPLICATE = Fault(
    "duplicate_video",
    "There are two files for one video",
    'Keep one and remove the other. Confidences need the word "scores" in the file\'s name.',
)
CONFLICT = Fault(
    "conflicting_names",
    "A file's name and folder point to different videos",
    "Rename or move the file so that its path names one video.",
)

_PAPERWORK = re.compile(r"(?:read_?me|licen[cs]e|notes?|subjects|requirements|log)\b", re.I)
_ROLE = re.compile(
    r"(?:(?:^|[-_. ]+)(?:aus?|emotions?|labels?|(?:ground.?)?truth|gt|pred(?:ictions?)?))+$", re.I
)


@dataclass
class Matches:
    """Files by video, in the order in which they lie in the archive."""

    labels: dict[str, Entry] = field(default_factory=dict)
    confidences: dict[str, Entry] = field(default_factory=dict)
    other_track: dict[str, Entry] = field(default_factory=dict)
    disputed: set[str] = field(default_factory=set)
    strays: list[Entry] = field(default_factory=list)


def split_path(path: str) -> tuple[list[str], str]:
    """A file's folders, nearest first, and its stem."""
    *folders, name = path.split("/")
    return folders[::-1], name.rpartition(".")[0] or name


def is_paperwork(entry: Entry) -> bool:
    return bool(_PAPERWORK.match(split_path(entry.path)[1]))


def match_files(
    entries: Sequence[Entry], index: VideoIndex, track: str, findings: Findings
) -> Matches:
    matches = Matches()
    claims: list[tuple[str, str, bool, Entry]] = []
    for entry in entries:
        videos, by_stem, others = _videos_named(entry, index) if entry.is_text else ([], False, ())
        if len(videos) > 1:
            findings.add(CONFLICT, videos[0], f"{quoted(entry.path)} also names {videos[1]}")
            matches.disputed.update(videos)
        elif not videos:
            matches.strays.append(entry)
        elif OTHER_TRACK[track] in others and track not in others:
            matches.other_track[videos[0]] = entry
            matches.strays.append(entry)
        else:
            kind = "confidences" if CONFIDENCE_WORD in others else "labels"
            claims.append((kind, videos[0], by_stem, entry))

    named_by_stem = {(kind, video) for kind, video, by_stem, _ in claims if by_stem}
    for kind, video, by_stem, entry in claims:
        files = matches.labels if kind == "labels" else matches.confidences
        if not by_stem and (kind, video) in named_by_stem:
            matches.strays.append(entry)
        elif video in files:
            findings.add(DUPLICATE, video, f"{quoted(files[video].path)} and {quoted(entry.path)}")
        else:
            files[video] = entry
    return matches


def _videos_named(entry: Entry, index: VideoIndex) -> tuple[list[str], bool, Key]:
    """The videos in a path, whether the stem names one, and the stem's other words."""
    folders, stem = split_path(entry.path)
    in_stem, others = index.find(stem)
    in_folder: list[str] = []
    for folder in folders:
        in_folder, _ = index.find(folder)
        if len(in_folder) == 1:
            break
        in_folder = []  # such as "test_001 to test_071"
    if in_stem:
        return in_stem + [video for video in in_folder if video not in in_stem], True, others
    if not in_folder or is_paperwork(entry):
        return [], False, others
    foreign = fera_id(stem)
    return [*in_folder, foreign] if foreign else in_folder, False, others


def report_missing(videos: Sequence[str], matches: Matches, track: str, findings: Findings) -> None:
    absent = [v for v in videos if v not in matches.labels and v not in matches.disputed]
    if not absent:
        return
    remedy = f"Send one text file for every video, named like {absent[0]}-{track}.dat."
    if track == "emotion" and not matches.labels:
        remedy += " One table with a column of videos and a column of emotions will also do."
    if matches.strays:
        names = [quoted(entry.path) for entry in matches.strays]
        remedy += (
            " Files are read if they have a video's id in their name and end in .dat, .txt, .csv"
            f" or .tsv, but not from an archive inside another. Ignored: {listed(names, 3)}."
        )
    missing = Fault("missing_video", "A video's file is missing", remedy)
    for video in absent:
        if entry := matches.other_track.get(video):
            findings.add(wrong_track(track), video, quoted(entry.path))
        else:
            lone = matches.confidences.get(video)
            findings.add(
                missing, video, f"{quoted(lone.path)} is read as confidences" if lone else ""
            )


def wrong_track(track: str) -> Fault:
    titles = {"au": "AU", "emotion": "emotion"}
    this, other = titles[track], titles[OTHER_TRACK[track]]
    return Fault(
        "wrong_track",
        f"These are files for the {other} track, not the {this} track",
        f"Send them to the {other} track, or send your {this} files here.",
    )


def discover_videos(entries: Sequence[Entry], track: str) -> tuple[str, ...]:
    """The videos that a set of label files is about, going by their names alone."""
    certain: dict[Key, str] = {}
    possible: dict[Key, str] = {}
    for entry in entries:
        folders, stem = split_path(entry.path)
        if not entry.is_text or is_paperwork(entry) or CONFIDENCE_WORD in words(stem):
            continue
        bare, folder = _ROLE.sub("", stem), next(iter(folders), "")
        has_suffix = bool(bare) and bare != stem and words(stem)[-1:] == (track,)
        video = next(filter(None, map(fera_id, [stem, *folders])), None)
        if has_suffix and (not video or words(video) != words(bare) == words(folder)):
            video = bare
        if video:
            certain.setdefault(words(video), video)
        elif bare or folder:
            possible.setdefault(words(bare or folder), bare or folder)
    # Among files that follow a pattern, a lone "results.txt" is a stray and not a video.
    found = certain if len(certain) >= len(possible) or len(certain) > 1 else certain | possible
    return in_order(video for key, video in found.items() if key)
