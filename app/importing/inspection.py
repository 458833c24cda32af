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
from app.datasets.media.finding import named_media
from app.datasets.splits import LabelledVideos
from app.importing.frame_counts import compare_frames
from app.labels.versions import stored_decoys, stored_subjects
from app.models.challenges import Track
from app.models.datasets import OpenSplit
from scorer import Findings
from scorer.data.split_names import test_set_named
from scorer.datasets.companions import match_companions
from scorer.datasets.layout import scan_track
from scorer.datasets.leaks import check_free_of_labels
from scorer.datasets.media import UNLABELLED, match_media
from scorer.datasets.splits import SplitFolder


@dataclass
class TrackContents:
    """`stored` is the track in the database, if there is one, whose data this must fit."""

    slug: str
    rules: scorer.Rules
    stored: Track | None
    # The table that came with the data. The checks join it with the stored one.
    subjects: scorer.Subjects | None = None
    # The subjects of the videos that participants hold with labels, and that will not be loaded.
    served_people: dict[str, str] = field(default_factory=dict)
    training: dict[OpenSplit, LabelledVideos] = field(default_factory=dict)
    test_sets: dict[str, LabelledVideos] = field(default_factory=dict)
    problems: list[scorer.Problem] = field(default_factory=list)
    # By test set, how its ids predict the labels, where they may only name people.
    doubtful_ids: dict[str, str] = field(default_factory=dict)
    # What was not read as labels, and the media that splits may share.
    others: list[Path] = field(default_factory=list)

    @property
    def splits(self) -> list[LabelledVideos]:
        return [*self.training.values(), *self.test_sets.values()]


class TrackReader:
    """Fills a `TrackContents` from its folder."""

    def __init__(self, db: Db, contents: TrackContents, progress: Progress) -> None:
        self.db, self.contents, self.progress = db, contents, progress
        self.shared: list[Path] = []
        self.subjects: scorer.Subjects | None = None

    def read(self, folder: Path) -> None:
        track = scan_track(folder)
        self.shared = track.shared
        self.contents.others += track.others + track.shared
        if track.subjects:
            with self._noting(track.subjects.name):
                self.subjects = self.contents.subjects = scorer.load_subjects(track.subjects)
        for split, path in track.splits.items():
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

    def _read_training_set(self, name: OpenSplit, folder: Path, findings: Findings) -> None:
        listed = [*self.subjects.train, *self.subjects.val] if self.subjects else []
        split = self.contents.training[name] = self._read_split(folder, listed, None, findings)
        split.subjects = self.subjects

    def _read_test_set(self, name: str, folder: Path, findings: Findings) -> LabelledVideos:
        stored = stored_test_sets(self.db, self.contents.stored).get(name)
        subjects = self.subjects or stored_subjects(self.db, stored)
        listed = [*(subjects.test if subjects else ()), *(stored.videos if stored else ())]
        split = self._read_split(folder, listed, subjects, findings)
        # A label fix comes with neither the media nor the list that name the decoys.
        is_alone = not (split.truth.decoys or split.media.files)
        is_fix = is_alone and stored and stored.videos.keys() >= set(split.truth.manifest.videos)
        if stored and is_fix and (decoys := stored_decoys(self.db, stored)):
            split.truth = split.truth.with_decoys(decoys)
            split.media.fingerprints = dict.fromkeys(split.truth.asked.videos)
        return split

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
        files = SplitFolder(folder, self.contents.rules, self.shared)
        truth = files.read_labels(listed).split_by(subjects)
        videos = truth.asked.videos
        recordings, unlabelled = match_media(files.media, files.shared, videos, findings)
        for path in unlabelled:
            findings.add(UNLABELLED, path.stem)
        companions = match_companions(files.companions, files.folder, videos, findings)
        if test_set_named(folder.name):
            progress("Looking for labels in other files", 0, 1)
            check_free_of_labels(companions, truth, files.label_files, findings)
        self.contents.others += files.ignored(truth) + files.companions
        media = named_media(videos, recordings, companions)
        check_media(media, self.db.site.scratch, findings, progress)
        split = LabelledVideos(truth, media, subjects, folder)
        compare_frames(split, findings)
        return split
