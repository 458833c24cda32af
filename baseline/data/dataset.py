"""Reading one track of a data set: its media, labels and subjects."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import scorer
from baseline.data.media import clips_for, find_media
from baseline.data.split import Split, rates_of
from baseline.errors import BaselineError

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


def load_track(folder: Path, rules: scorer.Rules) -> tuple[Track, HiddenLabels]:
    table = folder / "subjects.csv"
    try:
        subjects = scorer.load_subjects(table) if table.exists() else scorer.Subjects()
        train, training_truth = _load_split(folder / "train", rules, None)
        predicted, hidden = {}, {}
        for name, people in (("val", subjects.val), ("test", subjects.test)):
            split, truth = _load_split(folder / name, rules, subjects if people else None)
            if split.ids:
                predicted[name] = split
            if truth:
                hidden[name] = truth
    except scorer.Refused as refusal:
        raise BaselineError(f"In {folder}:\n{refusal}") from refusal
    assert training_truth is not None
    trained = _training_subjects(table, subjects, train.ids) if table.exists() else {}
    others = [*subjects.val, *subjects.test, *(v for v in subjects.unsplit if v not in trained)]
    tested = frozenset(subjects.subject_of(others).values())
    return Track(folder.name, rules, train, training_truth, predicted, trained, tested), hidden


def _load_split(
    folder: Path, rules: scorer.Rules, subjects: scorer.Subjects | None
) -> tuple[Split, scorer.Truth | None]:
    if not folder.is_dir():
        return Split(rules), None
    media, ignored = find_media(folder, by_frame=rules.unit == "frame")
    truth = _load_labels(folder, rules, list(media), subjects)
    manifest = truth.manifest if truth else _downloaded_manifest(folder, rules)
    ids = manifest.videos if manifest else tuple(media)
    clips = clips_for(ids, media)
    if media:
        _require_all_media(folder, [video for video in ids if video not in clips], truth)
        used = {clip.path for clip in clips.values()}
        ignored += tuple(path.name for path in media.values() if path not in used)
    return Split(rules, ids, clips, manifest, rates_of(clips, rules), ignored), truth


def _load_labels(
    folder: Path, rules: scorer.Rules, videos: list[str], subjects: scorer.Subjects | None
) -> scorer.Truth | None:
    """Read a split's labels; None if it is not for training and has none at all."""
    # In FERA's tracks and those with views, every video has labels. In others, ids can differ.
    expected = videos if rules.file_suffix or rules.views else []
    try:
        return scorer.load_truth(rules, folder, subjects, videos=expected or None)
    except scorer.Refused as refusal:
        first, *others = refusal.problems
        all_missing = first.code == "missing_video" and len(first.videos) == len(videos)
        if folder.name != "train" and not others and (all_missing or first.code == "no_labels"):
            return None
        raise


def _downloaded_manifest(folder: Path, rules: scorer.Rules) -> scorer.Manifest | None:
    path = folder.parent / "manifest.json"
    if folder.name != "test" or not path.exists():
        return None
    manifest = scorer.load_manifest(path)
    if manifest.rules != rules:
        raise BaselineError(f"{path} has other rules than the training data. Download both again.")
    return manifest


def _require_all_media(folder: Path, lost: list[str], truth: scorer.Truth | None) -> None:
    """Refuse a lost video, as scoring without it would give another number than the portal."""
    if truth:
        ending = f"-{truth.rules.track}.dat"
        strays = [Path(name).name for name in truth.ignored]
        lost = lost + [name.removesuffix(ending) for name in strays if name.endswith(ending)]
    if lost and truth:
        raise BaselineError(
            f"{folder} has labels but no video for {scorer.listed(lost, 20)}. "
            "Add the video, or remove its labels."
        )
    if lost:
        raise BaselineError(
            f"{folder} has no video for {scorer.listed(lost, 20)}, which manifest.json lists. "
            "Unzip the test download again."
        )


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
