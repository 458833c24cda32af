"""Reads one track of a data set folder and lists all that is wrong with it. It stores nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import scorer
from app.challenges.stored_sets import stored_test_sets
from app.core.progress import Progress
from app.core.site import Db
from app.datasets.media.decoding import check_media
from app.datasets.media.finding import find_media
from app.datasets.splits import LabelledVideos
from app.importing.frame_counts import compare_frames
from app.importing.layout import MEDIA, children_of, files_under, split_named, test_set_named
from app.labels.versions import stored_subjects
from app.models.challenges import Track
from app.models.datasets import OpenSplit
from scorer import Fault, Findings, words

_UNKNOWN_SPLIT = Fault(
    "unknown_split",
    "This folder's name is not that of a split",
    "Call it train, val, test or, for a further test set, test-NAME.",
)
_SPLIT_TWICE = Fault("two_folders", "Another folder holds the same split", "Join the two.")


@dataclass
class TrackContents:
    """`stored` is the track in the database, if there is one, whose data this must fit."""

    slug: str
    rules: scorer.Rules
    stored: Track | None
    training: dict[OpenSplit, LabelledVideos] = field(default_factory=dict)
    test_sets: dict[str, LabelledVideos] = field(default_factory=dict)
    problems: list[scorer.Problem] = field(default_factory=list)
    # What was not read as labels, and the media that splits may share.
    others: list[Path] = field(default_factory=list)

    @property
    def splits(self) -> list[LabelledVideos]:
        return [*self.training.values(), *self.test_sets.values()]


class TrackReader:
    """Fills a `TrackContents` from its folder."""

    def __init__(
        self, db: Db, contents: TrackContents, shared: Sequence[Path], progress: Progress
    ) -> None:
        self.db, self.contents, self.progress = db, contents, progress
        self.shared_media = [path for path in shared if scorer.is_media_file(path.name)]
        self.subjects: scorer.Subjects | None = None

    def read(self, folder: Path) -> None:
        for split, path in self._split_folders(folder).items():
            with self._noting(path.name) as findings:
                if name := test_set_named(split):
                    self.contents.test_sets[name] = self._read_test_set(name, path, findings)
                else:
                    self._read_training_set("val" if split == "val" else "train", path, findings)

    @contextmanager
    def _noting(self, place: str) -> Iterator[Findings]:
        findings = Findings()
        try:
            yield findings
            findings.refuse_if_any()
        except scorer.Refused as refusal:
            self.contents.problems += [
                replace(problem, message=f"{self.contents.slug}/{place}: {problem.message}")
                for problem in refusal.problems
            ]

    def _split_folders(self, folder: Path) -> dict[str, Path]:
        """Finds the splits, and takes in the subjects table and the media that they share."""
        splits: dict[str, Path] = {}
        for path in children_of(folder):
            name = path.name.lower()
            with self._noting(path.name) as findings:
                if path.is_file() and path.stem.lower() == "subjects" and not self.subjects:
                    self.subjects = scorer.load_subjects(path)
                elif path.is_dir() and (split := split_named(name)):
                    if splits.setdefault(split, path) != path:
                        findings.add(_SPLIT_TWICE, None, splits[split].name)
                elif path.is_dir() and name == MEDIA:
                    files = files_under(path)
                    self.shared_media += [each for each in files if scorer.is_media_file(each.name)]
                    self.contents.others += files
                elif path.is_dir() and name.startswith(("test", "train", "val")):
                    findings.add(_UNKNOWN_SPLIT, None)
                else:
                    self.contents.others.append(path)
        return splits

    def _read_training_set(self, name: OpenSplit, folder: Path, findings: Findings) -> None:
        listed = [*self.subjects.train, *self.subjects.val] if self.subjects else []
        split = self.contents.training[name] = self._read_split(folder, listed, None, findings)
        split.subjects = self.subjects

    def _read_test_set(self, name: str, folder: Path, findings: Findings) -> LabelledVideos:
        stored = stored_test_sets(self.db, self.contents.stored).get(name)
        subjects = self.subjects or stored_subjects(self.db, stored)
        listed = [*(subjects.test if subjects else ()), *(stored.videos if stored else ())]
        return self._read_split(folder, listed, subjects, findings)

    def _read_split(
        self,
        folder: Path,
        listed: Sequence[str],
        subjects: scorer.Subjects | None,
        findings: Findings,
    ) -> LabelledVideos:
        """`listed` are ids that are known from elsewhere, among which views are looked for."""
        place = f"{self.contents.slug}/{folder.name}"

        def progress(step: str, done: int, total: int) -> None:
            self.progress(f"{place}: {step}", done, total)

        progress("Reading labels", 0, 1)
        own = [path for path in files_under(folder) if scorer.is_media_file(path.name)]
        truth = scorer.load_truth(self.contents.rules, folder)
        strays = [name for name in truth.ignored if not scorer.is_media_file(name)]
        self.contents.others += [folder.parent / name for name in strays]
        if self.contents.rules.views:
            files = [path for path in (*own, *self.shared_media) if scorer.is_video_file(path.name)]
            videos = _with_views(truth.manifest, [*listed, *(path.stem for path in files)])
            if tuple(videos) != truth.manifest.videos:
                truth = scorer.load_truth(self.contents.rules, folder, videos=videos)
        truth = truth.split_by(subjects)
        media = find_media(own, self.shared_media, truth.manifest, findings)
        check_media(media, self.db.site.scratch, findings, progress)
        split = LabelledVideos(truth, media, subjects, folder)
        compare_frames(split, findings)
        return split


def _with_views(labelled: scorer.Manifest, names: Sequence[str]) -> list[str]:
    """Puts the views X_1, X_2 and so on in the place of X, whose labels they share."""
    views: dict[tuple[str, ...], dict[tuple[str, ...], str]] = {
        words(video): {} for video in labelled.videos
    }
    for name in names:
        key = words(name)
        if key in views:
            views[key].setdefault(key, name)
        elif key[:-1] in views and key[-1].isdigit():
            views[key[:-1]].setdefault(key, name)
    return [view for id_ in labelled.videos for view in (list(views[words(id_)].values()) or [id_])]
