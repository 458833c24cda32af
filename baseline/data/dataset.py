"""Reading one track of a data set: its media, labels and subjects."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import scorer
from baseline.data.media import checked_ids, clips_of
from baseline.data.split import Split, rates_of
from baseline.errors import BaselineError
from scorer.datasets.challenge import read_challenge, track_rules
from scorer.datasets.layout import children_of, dataset_root, scan_track, splits_in
from scorer.datasets.media import UNLABELLED, match_media
from scorer.datasets.splits import SplitFolder

SYNTHETIC_MARKER = "SYNTHETIC.txt"
_TITLES = {"au": "AU track", "emotion": "Emotion track"}

HiddenLabels = dict[str, scorer.Truth]  # By split, for `val` and `test` where they have labels.


@dataclass(frozen=True)
class Track:
    """What a method may know of a track. It holds no labels but the training videos'."""

    name: str
    rules: scorer.Rules
    train: Split
    training_truth: scorer.Truth
    predicted: dict[str, Split]  # `val` and `test`, where they have videos.
    subjects: dict[str, str]  # Of the training videos. Empty without a subjects.csv.
    test_subjects: frozenset[str]  # Of the predicted videos, as far as subjects.csv names them.

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, f"Track {self.name}")

    @property
    def splits(self) -> dict[str, Split]:
        return {"train": self.train, **self.predicted}

    @property
    def ids(self) -> list[str]:
        return [video for split in self.splits.values() for video in split.ids]


def find_tracks(folder: Path, only: str | None = None) -> dict[Path, scorer.Rules]:
    """Return the folder and the rules of each track with a training split, or of `only` that."""
    root = dataset_root(folder, scorer.presets()) or folder
    challenge, tracks = read_challenge(root), {}
    for path in children_of(root):
        if "train" in splits_in(path) and (only or path.name).lower() == path.name.lower():
            if not (rules := track_rules(challenge, path.name.lower(), path)):
                raise BaselineError(
                    f"{path} has no rules. Add the protocol.json of the portal's download, or a "
                    f"[tracks.{path.name}] table to challenge.toml, or choose another --track."
                )
            if rules.has_free_answers:
                raise BaselineError(
                    f"Choose another --track. No baseline gives the answers that {path.name} needs."
                )
            tracks[path] = rules
    return tracks


def require_tracks(folder: Path, only: str | None = None) -> dict[Path, scorer.Rules]:
    if tracks := find_tracks(folder, only):
        return tracks
    wanted = f"{only}/train" if only else "such as au/train or emotion/train"
    raise BaselineError(
        f"{folder} has no folder {wanted}. Unzip the training and test downloads into one "
        "folder, or make a data set with `fera baseline synth`."
    )


def load_track(folder: Path, rules: scorer.Rules) -> tuple[Track, HiddenLabels]:
    found, splits, hidden = scan_track(folder), {}, {}
    subjects = scorer.load_subjects(found.subjects) if found.subjects else scorer.Subjects()
    for name, people in (("train", subjects.train), ("val", subjects.val), ("test", subjects.test)):
        if name in found.splits:
            files = SplitFolder(found.splits[name], rules, found.shared)
            splits[name], truth = load_split(files, list(people), needs_labels=name == "train")
            if truth:
                hidden[name] = truth.split_by(subjects if people and name != "train" else None)
    train, training_truth = splits.pop("train"), hidden.pop("train")
    predicted = {name: split for name, split in splits.items() if split.ids}
    trained = _training_subjects(found.subjects, subjects, train.ids) if found.subjects else {}
    others = [*subjects.val, *subjects.test, *(v for v in subjects.unsplit if v not in trained)]
    tested = frozenset(subjects.subject_of(others).values())
    return Track(folder.name, rules, train, training_truth, predicted, trained, tested), hidden


def load_split(
    files: SplitFolder, known: Sequence[str] = (), needs_labels: bool = False
) -> tuple[Split, scorer.Truth | None]:
    """Take the ids from the labels, else from a download's manifest, else from the media."""
    rules, truth, findings = files.rules, None, scorer.Findings()
    try:
        truth = files.read_labels(known)
    except scorer.Refused as refusal:
        if needs_labels or [problem.code for problem in refusal.problems] != ["no_labels"]:
            raise BaselineError(f"In {files.folder}:\n{refusal}") from refusal
    manifest = truth.asked if truth else _downloaded_manifest(files.folder, rules)
    ids = manifest.videos if manifest else checked_ids(files.ids_of_media())
    media, unused = match_media(files.media, files.shared, ids, findings)
    # In FERA's tracks and those with views, every video has labels. In others, ids can differ.
    for path in unused if truth and (rules.file_suffix or rules.views) else ():
        if scorer.is_video_file(path.name):
            findings.add(UNLABELLED, path.stem)
    if findings:
        raise BaselineError(f"In {files.folder}:\n{scorer.Refused(findings.problems())}")
    clips, ignored = clips_of(media), tuple(p.name for p in (*unused, *files.ignored(truth)))
    return Split(rules, ids, clips, manifest, rates_of(clips, rules), ignored), truth


def _downloaded_manifest(folder: Path, rules: scorer.Rules) -> scorer.Manifest | None:
    path = folder.parent / "manifest.json"
    if folder.name != "test" or not path.exists():
        return None
    manifest = scorer.load_manifest(path)
    if manifest.rules != rules:
        raise BaselineError(f"{path} has other rules than the training data. Download both again.")
    return manifest


def _training_subjects(
    table: Path, subjects: scorer.Subjects, videos: Sequence[str]
) -> dict[str, str]:
    known = set(map(scorer.words, subjects.train | subjects.unsplit))
    if unlisted := [video for video in videos if scorer.words(video) not in known]:
        raise BaselineError(
            f"{table} names no training subject for {scorer.listed(unlisted, 20)}. Add a row for "
            "each, or let `fera baseline subjects` propose the table."
        )
    return subjects.subject_of(videos)
