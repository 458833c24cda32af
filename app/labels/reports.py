"""What organisers are told of the loaded data: counts, never labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

import scorer
from app.challenges.stored_sets import stored_test_sets, stored_training_sets
from app.core.actor import Actor
from app.core.site import Db
from app.core.tables import Json
from app.labels.hidden import LabelVersion
from app.models.challenges import Track
from app.models.datasets import OpenSplit, TestSet

_HEADINGS = {"train": "Train", "val": "Val"}


@dataclass(frozen=True)
class TestSetReport:
    id: int
    name: str
    has_videos: bool
    may_have_tags: bool
    label_version: int
    report: Json
    versions: Sequence[Any]

    @property
    def has_subjects(self) -> bool:
        return "person_specific" in self.report["videos"]


@dataclass(frozen=True)
class TrackReport:
    track: Track
    training: dict[OpenSplit, Json]
    test_sets: list[TestSetReport]

    @property
    def tables(self) -> list[tuple[TestSetReport | None, dict[str, dict[str, int]]]]:
        """Gives the counts beside each test set, or once if there is training data alone."""
        if self.training and not self.test_sets:
            return [(None, self._census(None))]
        return [(test_set, self._census(test_set)) for test_set in self.test_sets]

    def _census(self, test_set: TestSetReport | None) -> dict[str, dict[str, int]]:
        """Counts the videos that show each class, as the challenge paper's Tables I and II do."""
        columns = {
            _HEADINGS[split]: _column(report, "overall") for split, report in self.training.items()
        }
        if test_set and test_set.has_subjects:
            columns["Test, seen"] = _column(test_set.report, "person_specific")
            columns["Test, unseen"] = _column(test_set.report, "person_independent")
        elif test_set:
            columns["Test"] = _column(test_set.report, "overall")
        total = {
            label: sum(column[label] for column in columns.values())
            for label in (*self.track.rules.classes, "All videos")
        }
        return columns | {"Total": total}


def _column(report: Json, partition: str) -> dict[str, int]:
    return {**report["census"][partition], "All videos": report["videos"][partition]}


def split_summary(report: Json) -> str:
    """Says in a sentence or two what a split holds and what was checked."""
    parts = [scorer.counted(report["videos"]["overall"], "labelled video")]
    if decoys := report.get("decoys"):
        parts.append(scorer.counted(decoys, "decoy"))
    if report["frames"]:
        parts.append(f"{report['frames']:,} frames")
    files = report["video_files"]
    parts.append(scorer.counted(files, "media file") if files else "no media files")
    summary = ", ".join(parts) + "."
    if miscounts := report.get("miscounts"):
        return f"{summary} The labels' frame counts were accepted for {listed_counts(miscounts)}."
    if report["frames_checked"]:
        return f"{summary} Rows match the decoded frames."
    return summary


def listed_counts(miscounts: dict[str, str]) -> str:
    return scorer.listed([f"{video} ({counts})" for video, counts in miscounts.items()], 150)


def track_report(db: Db, actor: Actor, track: Track) -> TrackReport:
    actor.require_organiser(track.challenge_id)
    training = {split: each.report for split, each in stored_training_sets(db, track).items()}
    test_sets = [_test_set_report(db, each) for each in stored_test_sets(db, track).values()]
    return TrackReport(track, training, test_sets)


def _test_set_report(db: Db, test_set: TestSet) -> TestSetReport:
    versions = db.execute(
        select(
            LabelVersion.number,
            LabelVersion.note,
            LabelVersion.uploaded_at,
            LabelVersion.is_waiting,
            LabelVersion.report,
        )
        .filter_by(test_set_id=test_set.id)
        .order_by(LabelVersion.number)
    ).all()
    has_videos = bool(test_set.archive_id)
    return TestSetReport(
        id=test_set.id,
        name=test_set.name,
        has_videos=has_videos,
        may_have_tags=has_videos and not test_set.is_stripped,
        label_version=test_set.label_version,
        report=versions[test_set.label_version - 1].report,
        versions=versions,
    )
