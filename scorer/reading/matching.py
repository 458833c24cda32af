"""Which file belongs to which video."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from scorer.data.manifest import check_ids
from scorer.limits import MOST_VIDEOS, too_much
from scorer.names import Key, VideoIndex, fera_id, in_order, words
from scorer.problems import Fault, Findings, listed, quoted
from scorer.reading.files import TABLE_ENDINGS, InputFile, input_file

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
BAD_IDS = Fault("bad_video_id", "The videos' ids cannot be used", "Rename the files.")

PAPERWORK = re.compile(r"(?:read_?me|licen[cs]e|notes?|subjects|requirements|log)\b", re.I)
_ROLE = re.compile(
    r"(?:(?:^|[-_. ]+)(?:aus?|emotions?|labels?|(?:ground.?)?truth|gt|pred(?:ictions?)?))+$", re.I
)


@dataclass
class Matches:
    """Files by video, in the order in which they lie in the archive."""

    labels: dict[str, InputFile] = field(default_factory=dict)
    confidences: dict[str, InputFile] = field(default_factory=dict)
    other_track: dict[str, InputFile] = field(default_factory=dict)
    disputed: set[str] = field(default_factory=set)
    strays: list[InputFile] = field(default_factory=list)


def split_path(path: str) -> tuple[list[str], str]:
    """A file's folders, nearest first, and its stem."""
    *folders, name = path.split("/")
    return folders[::-1], name.rpartition(".")[0] or name


def is_paperwork(file: InputFile) -> bool:
    return bool(PAPERWORK.match(split_path(file.path)[1]))


def match_files(
    files: Sequence[InputFile], index: VideoIndex, track: str, findings: Findings
) -> Matches:
    matches = Matches()
    claims: list[tuple[str, str, bool, InputFile]] = []
    for file in files:
        videos, by_stem, others = _videos_named(file, index) if file.is_text else ([], False, ())
        if len(videos) > 1:
            findings.add(CONFLICT, videos[0], f"{quoted(file.path)} also names {videos[1]}")
            matches.disputed.update(videos)
        elif not videos:
            matches.strays.append(file)
        elif OTHER_TRACK.get(track) in others and track not in others:
            matches.other_track[videos[0]] = file
            matches.strays.append(file)
        else:
            kind = "confidences" if CONFIDENCE_WORD in others else "labels"
            claims.append((kind, videos[0], by_stem, file))

    named_by_stem = {(kind, video) for kind, video, by_stem, _ in claims if by_stem}
    for kind, video, by_stem, file in claims:
        chosen = matches.labels if kind == "labels" else matches.confidences
        if not by_stem and (kind, video) in named_by_stem:
            matches.strays.append(file)
        elif video in chosen:
            findings.add(DUPLICATE, video, f"{quoted(chosen[video].path)} and {quoted(file.path)}")
        else:
            chosen[video] = file
    return matches


def _videos_named(file: InputFile, index: VideoIndex) -> tuple[list[str], bool, Key]:
    """The videos in a path, whether the stem names one, and the stem's other words."""
    folders, stem = split_path(file.path)
    in_stem, others = index.find(stem)
    in_folder: list[str] = []
    for folder in folders:
        in_folder, _ = index.find(folder)
        if len(in_folder) == 1:
            break
        in_folder = []  # such as "test_001 to test_071"
    if in_stem:
        return in_stem + [video for video in in_folder if video not in in_stem], True, others
    if not in_folder or is_paperwork(file):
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
        names = [quoted(file.path) for file in matches.strays]
        remedy += (
            " Files are read if they have a video's id in their name and end in .dat, .txt, .csv"
            f" or .tsv, or if all are .npy files. Ignored: {listed(names, 3)}."
        )
    missing = Fault("missing_video", "A video's file is missing", remedy)
    for video in absent:
        if file := matches.other_track.get(video):
            findings.add(wrong_track(track), video, quoted(file.path))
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


def discover_videos(files: Sequence[InputFile], track: str) -> tuple[str, ...]:
    """The videos that a set of label files is about, going by their names alone."""
    certain: dict[Key, str] = {}
    possible: dict[Key, str] = {}
    for file in files:
        folders, stem = split_path(file.path)
        if not file.is_text or is_paperwork(file) or CONFIDENCE_WORD in words(stem):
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


def check_label_ids(videos: tuple[str, ...]) -> None:
    """Refuses the videos of a set of labels if they cannot make a manifest."""
    if len(videos) > MOST_VIDEOS:
        raise too_much(MOST_VIDEOS, "videos")
    try:
        check_ids(videos)
    except ValueError as error:
        raise BAD_IDS.refusal(str(error).rstrip(".")) from error


def match_names(
    names: Sequence[str], videos: Sequence[str] | None = None, track: str = "au"
) -> dict[str, str]:
    """Returns the name of each video's file, found as in a submission, or raises `Refused`.

    Without `videos`, the ids are taken from the names. Videos without a file are left out.

    >>> match_names(["out/test_001.csv", "test_002.npy", "notes.txt"], track="pain")
    {'test_001': 'out/test_001.csv', 'test_002': 'test_002.npy'}
    """
    files = [input_file(name, 0, lambda: iter(())) for name in names]
    files = [file._replace(is_text=file.has_ending(*TABLE_ENDINGS, ".npy")) for file in files]
    videos = discover_videos(files, track) if videos is None else videos
    findings = Findings()
    matches = match_files(files, VideoIndex(videos), track, findings)
    findings.refuse_if_any()
    found = matches.confidences | matches.labels
    return {video: found[video].path for video in videos if video in found}
