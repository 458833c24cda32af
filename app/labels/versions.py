"""A test set's label versions: which is in force, and which waits for an organiser."""

from dataclasses import asdict, dataclass

from sqlalchemy import func, select, update

import scorer
from app.core.site import Db
from app.core.tables import Json
from app.datasets.splits import LabelledVideos
from app.labels.hidden import LabelVersion, label_version, truth_of, truth_under
from app.models.challenges import Challenge, Track
from app.models.datasets import TestSet


@dataclass(frozen=True)
class LabelFix:
    """A label version other than the one in force. Putting it in force means rescoring."""

    test_set_id: int
    number: int


def matching_versions(db: Db, test_set: TestSet, truth: scorer.Truth) -> dict[int, bool]:
    """Finds the versions that give the same results, and tells whether each is waiting."""
    wanted = truth.to_bytes(), scorer.resampled_people(truth, truth.rules.resample)
    found = {}
    for version in db.scalars(select(LabelVersion).filter_by(test_set_id=test_set.id)).all():
        stored = truth_of(db, version)
        # Written afresh, since an earlier release may have stored the same labels otherwise.
        if (stored.to_bytes(), scorer.resampled_people(stored, version.resample)) == wanted:
            found[version.number] = version.is_waiting
    return found


def relabelled_between(db: Db, test_set_id: int, old: int, new: int) -> list[str]:
    """Lists the videos whose labels differ between two stored versions."""
    return truth_under(db, test_set_id, old).changed_videos(truth_under(db, test_set_id, new))


def add_version(
    db: Db, test_set: TestSet, split: LabelledVideos, note: str, is_waiting: bool
) -> int:
    """Stores the labels as the test set's next version, and returns its number."""
    count = db.scalar(select(func.count()).where(LabelVersion.test_set_id == test_set.id)) or 0
    version = LabelVersion(
        test_set_id=test_set.id,
        number=count + 1,
        note=note,
        uploaded_at=db.now,
        is_waiting=is_waiting,
        resample=split.truth.rules.resample if split.subjects else None,
        report=_report(db, test_set, split),
        subjects=asdict(split.subjects) if split.subjects else {},
        truth=split.truth.to_bytes(),
    )
    return db.insert(version).number


def update_report(db: Db, test_set: TestSet, split: LabelledVideos) -> None:
    """Notes what is known of the media, which can change while the labels stay."""
    if current := label_version(db, test_set.id, test_set.label_version):
        current.report = _report(db, test_set, split)


def _report(db: Db, test_set: TestSet, split: LabelledVideos) -> Json:
    """Keeps what was found of the media if only labels came."""
    current = label_version(db, test_set.id, test_set.label_version)
    if not current or split.media.files:
        return split.report
    kept = current.report.keys() & split.media_report.keys()
    return split.report | {key: current.report[key] for key in kept}


def switch_version(db: Db, test_set: TestSet, number: int) -> None:
    """Makes this the version in force. Earlier fixes that were waiting are overtaken."""
    test_set.label_version = number
    versions = update(LabelVersion).filter_by(test_set_id=test_set.id)
    db.execute(versions.where(LabelVersion.number <= number).values(is_waiting=False))


def stop_waiting(db: Db, fix: LabelFix) -> None:
    version = update(LabelVersion).filter_by(test_set_id=fix.test_set_id, number=fix.number)
    db.execute(version.values(is_waiting=False))


def waiting_fixes(db: Db, challenge: Challenge) -> list[LabelFix]:
    """Lists the versions that wait for a decision, the newest first."""
    waiting = (
        select(LabelVersion.test_set_id, LabelVersion.number)
        .join(TestSet)
        .join(Track)
        .where(Track.challenge_id == challenge.id, LabelVersion.is_waiting)
    )
    return [LabelFix(*row) for row in db.execute(waiting.order_by(LabelVersion.id.desc()))]


def stored_decoys(db: Db, test_set: TestSet) -> tuple[str, ...]:
    return truth_under(db, test_set.id, test_set.label_version).decoys


def stored_subjects(db: Db, test_set: TestSet | None) -> scorer.Subjects | None:
    version = label_version(db, test_set.id, test_set.label_version) if test_set else None
    return scorer.Subjects(**version.subjects) if version and version.subjects else None
