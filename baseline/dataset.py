"""Reading a data set in the FERA layout: its videos, labels, subjects and protocol."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import webencodings

import scorer
from baseline.errors import BaselineError
from baseline.settings import TRACK_TITLES
from scorer.manifest import check_ids
from scorer.names import in_order, is_video_file, words
from scorer.problems import listed

_LABEL_ENDINGS = (".dat", ".txt", ".csv", ".tsv")


@dataclass(frozen=True)
class Split:
    ids: tuple[str, ...] = ()
    videos: dict[str, Path] = field(default_factory=dict)  # Another tool's channels need none.
    truth: scorer.Truth | None = None
    ignored: tuple[str, ...] = ()  # Files that are neither videos nor labels.


@dataclass(frozen=True)
class Track:
    protocol: scorer.Protocol
    train: Split
    test: Split
    subjects: dict[str, str]  # Of the training videos. Empty without a subjects.csv.
    test_subjects: frozenset[str]

    @property
    def name(self) -> str:
        return self.protocol.track

    @property
    def training_truth(self) -> scorer.Truth:
        assert self.train.truth is not None
        return self.train.truth


def track_names(root: Path, only: str | None = None) -> list[str]:
    wanted = [only] if only else list(TRACK_TITLES)
    if found := [name for name in wanted if (root / name / "train").is_dir()]:
        return found
    folders = " or ".join(f"{name}/train" for name in wanted)
    raise BaselineError(
        f"{root} has no folder {folders}. Unzip the training and test downloads into one folder, "
        "or make a data set with `fera baseline synth`."
    )


def load_track(root: Path, name: str) -> Track:
    folder = root / name
    protocol = _protocol(folder / "protocol.json", name)
    train_videos, test_videos = find_videos(folder / "train"), find_videos(folder / "test")
    table = folder / "subjects.csv"
    try:
        subjects = scorer.load_subjects(table) if table.exists() else scorer.Subjects()
        train = scorer.load_truth(protocol, folder / "train", videos=list(train_videos) or None)
        test = _test_truth(protocol, folder / "test", list(test_videos), subjects)
    except scorer.Refused as refusal:
        raise BaselineError(f"In {folder}:\n{refusal}") from refusal
    _require_labelled_videos(folder / "train", train)
    _require_labelled_videos(folder / "test", test)
    people = _training_subjects(table, subjects, train.manifest.videos) if table.exists() else {}
    training = Split(train.manifest.videos, train_videos, train, _other_files(folder / "train"))
    test_ids = test.manifest.videos if test else tuple(test_videos)
    testing = Split(test_ids, test_videos, test, _other_files(folder / "test"))
    tested = frozenset(subject.casefold() for subject in subjects.test.values())
    return Track(protocol, training, testing, people, tested)


def find_videos(folder: Path) -> dict[str, Path]:
    """Video files at any depth, by id, in order."""
    return by_id(path for path in _files(folder) if is_video_file(path.name))


def _other_files(folder: Path) -> tuple[str, ...]:
    return tuple(
        path.name
        for path in _files(folder)
        if not is_video_file(path.name) and path.suffix.lower() not in _LABEL_ENDINGS
    )


def _files(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if not path.is_dir()
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def by_id(paths: Iterable[Path]) -> dict[str, Path]:
    """A video's id is its file's stem."""
    videos: dict[str, Path] = {}
    for path in paths:
        if (other := videos.setdefault(path.stem, path)) != path:
            raise BaselineError(f"{other} and {path} have the same name. Rename or remove one.")
    try:
        if videos:
            check_ids(tuple(videos))
    except ValueError as error:
        raise BaselineError(f"{error} Rename the file.") from error
    return {video: videos[video] for video in in_order(videos)}


def _protocol(path: Path, track: str) -> scorer.Protocol:
    if not path.exists():
        return scorer.default_protocol(track)
    remedy = "Download it again from the portal."
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8")
        protocol = scorer.protocol_from_dict(json.loads(text))
    except ValueError as error:
        raise BaselineError(f"{path} cannot be read: {error} {remedy}") from error
    if protocol.track != track:
        raise BaselineError(f"{path} is the {protocol.track} track's protocol. {remedy}")
    return protocol


def _test_truth(
    protocol: scorer.Protocol, folder: Path, videos: list[str], subjects: scorer.Subjects
) -> scorer.Truth | None:
    """None if no test video has labels. Labels for only some of them are refused."""
    if not folder.is_dir():
        return None
    try:
        known = subjects if subjects.test else None
        return scorer.load_truth(protocol, folder, known, videos=videos or None)
    except scorer.Refused as refusal:
        first, *others = refusal.problems
        unlabelled = first.code == "missing_video" and len(first.videos) == len(videos)
        if not others and (unlabelled or first.code == "no_labels"):
            return None
        raise


def _require_labelled_videos(folder: Path, truth: scorer.Truth | None) -> None:
    """Scoring without a video whose file was lost would give another number than the portal."""
    ending = f"-{folder.parent.name}.dat"
    strays = [Path(name).name for name in truth.ignored] if truth else []
    if lost := [name.removesuffix(ending) for name in strays if name.endswith(ending)]:
        raise BaselineError(
            f"{folder} has labels but no video for {listed(lost, 20)}. "
            "Add the video, or remove its labels."
        )


def _training_subjects(
    table: Path, subjects: scorer.Subjects, videos: Iterable[str]
) -> dict[str, str]:
    known = {words(video): subject.casefold() for video, subject in subjects.train.items()}
    if unlisted := [video for video in videos if words(video) not in known]:
        raise BaselineError(
            f"{table} names no training subject for {listed(unlisted, 20)}. Add a row for each, "
            "or let `fera baseline subjects` propose the table."
        )
    return {video: known[words(video)] for video in videos}
