"""What organisers are told of the loaded data: counts, never labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from app.challenges.models import Track
from app.core.actor import Actor
from app.core.site import Db
from app.core.tables import Json
from app.datasets.stored import stored_test_sets, stored_training_set
from app.labels.hidden import LabelVersion


@dataclass(frozen=True)
class TestSetReport:
    id: int
    name: str
    has_videos: bool
    label_version: int
    report: Json
    versions: Sequence[Any]


@dataclass(frozen=True)
class TrackReport:
    track: Track
    training: Json | None
    test_sets: list[TestSetReport]

    def census(self, test_set: TestSetReport | None) -> dict[str, dict[str, int]]:
        """The columns of the challenge paper's Tables I and II: videos showing each class."""
        whole = {"Train": self.training, "Test": test_set.report if test_set else None}
        columns = {title: _column(report, "overall") for title, report in whole.items() if report}
        total = {
            label: sum(column[label] for column in columns.values())
            for label in (*self.track.protocol.classes, "All videos")
        }
        if test_set and len(test_set.report["videos"]) > 1:
            del columns["Test"]
            columns["Test, seen"] = _column(test_set.report, "person_specific")
            columns["Test, unseen"] = _column(test_set.report, "person_independent")
        return columns | {"Total": total}


def _column(report: Json, partition: str) -> dict[str, int]:
    return {**report["census"][partition], "All videos": report["videos"][partition]}


def track_report(db: Db, actor: Actor, track: Track) -> TrackReport:
    actor.require_organiser(track.challenge_id)
    reports = []
    for each in stored_test_sets(db, track):
        versions = db.execute(
            select(
                LabelVersion.number,
                LabelVersion.note,
                LabelVersion.uploaded_at,
                LabelVersion.is_waiting,
                LabelVersion.report,
            )
            .filter_by(test_set_id=each.id)
            .order_by(LabelVersion.number)
        ).all()
        report, has_videos = versions[each.label_version - 1].report, bool(each.archive_id)
        reports.append(
            TestSetReport(each.id, each.name, has_videos, each.label_version, report, versions)
        )
    training = stored_training_set(db, track)
    return TrackReport(track, training.report if training else None, reports)
