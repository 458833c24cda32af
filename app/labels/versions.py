"""A test set's label versions: which is in force, and which waits for an organiser."""

from dataclasses import dataclass

import numpy as np
from sqlalchemy import select, update

import scorer
from app.audit.log import record
from app.challenges.models import Challenge, Track
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.datasets.models import TestSet
from app.datasets.splits import LabelledVideos
from app.labels.hidden import LabelVersion, label_version, truth_of, truth_under


@dataclass(frozen=True)
class LabelFix:
    """A label version that waits, because putting it in force means rescoring."""

    test_set_id: int
    number: int


def version_for(db: Db, test_set: TestSet, split: LabelledVideos, note: str) -> LabelVersion | None:
    """The version with these labels, added if they are new. None if they are in force."""
    truth, subjects, report = split.truth.to_bytes(), split.subjects, split.report
    query = select(LabelVersion).filter_by(test_set_id=test_set.id).order_by(LabelVersion.number)
    versions = {version.number: version for version in db.scalars(query)}
    current = versions.get(test_set.label_version)
    if current and not split.videos.paths:
        report |= {key: current.report[key] for key in ("video_files", "frames_checked")}
    if current and current.truth == truth:
        current.report = report
        return None
    has_same_ids = current and truth_of(db, current).manifest.digest == test_set.manifest_digest
    is_fix = has_same_ids and not swapped_videos(test_set, split)
    if is_fix and (known := db.scalar(query.filter_by(truth=truth))):
        # Most likely a stale folder, which would undo what was decided in the browser.
        if not known.is_waiting:
            raise Conflict(
                f"These {split.truth.protocol.track} test labels are version {known.number}, but "
                f"version {test_set.label_version} was chosen since. Use that version's files, or "
                f"first put version {known.number} in force under Data and labels."
            )
        return known
    version = LabelVersion(
        test_set_id=test_set.id,
        number=len(versions) + 1,
        note=note,
        uploaded_at=db.now,
        report=report,
        subjects={"train": dict(subjects.train), "test": dict(subjects.test)} if subjects else {},
        truth=truth,
    )
    return db.insert(version)


def swapped_videos(test_set: TestSet, split: LabelledVideos) -> list[str]:
    """Those that have a file on both sides, and not the same one."""
    old, new = test_set.videos, split.videos.hashes
    return [id_ for id_ in old if old[id_] and new[id_] not in (None, old[id_])]


def switch_version(db: Db, test_set: TestSet, number: int) -> None:
    """Earlier fixes that were waiting are overtaken."""
    test_set.label_version = number
    versions = update(LabelVersion).filter_by(test_set_id=test_set.id)
    db.execute(versions.where(LabelVersion.number <= number).values(is_waiting=False))


def waiting_fixes(db: Db, challenge: Challenge) -> list[LabelFix]:
    """Newest first."""
    waiting = (
        select(LabelVersion.test_set_id, LabelVersion.number)
        .join(TestSet)
        .join(Track)
        .where(Track.challenge_id == challenge.id, LabelVersion.is_waiting)
    )
    return [LabelFix(*row) for row in db.execute(waiting.order_by(LabelVersion.id.desc()))]


def relabelled_videos(db: Db, actor: Actor, fix: LabelFix) -> list[str]:
    """Those whose labels differ from the ones in force."""
    test_set = db.find(TestSet, fix.test_set_id)
    actor.require_organiser(db.find(Track, test_set.track_id).challenge_id)
    numbers = test_set.label_version, fix.number
    old, new = (truth_under(db, fix.test_set_id, number) for number in numbers)
    return [
        id_ for id_ in old.manifest.videos if not np.array_equal(old.labels(id_), new.labels(id_))
    ]


def set_aside(db: Db, actor: Actor, challenge: Challenge, fix: LabelFix) -> None:
    """It stays on record, and can still be put in force."""
    actor.require_organiser(challenge.id)
    with db.writing():
        if fix not in waiting_fixes(db, challenge):
            raise Conflict("This label version is not waiting.")
        version = update(LabelVersion).filter_by(test_set_id=fix.test_set_id, number=fix.number)
        db.execute(version.values(is_waiting=False))
        test_set = db.find(TestSet, fix.test_set_id)
        place = f"{db.find(Track, test_set.track_id).slug}, test set {test_set.name}"
        record(db, actor, "labels.set_aside", f"{place}: {fix.number}", challenge_id=challenge.id)


def stored_subjects(db: Db, test_set: TestSet | None) -> scorer.Subjects | None:
    version = label_version(db, test_set.id, test_set.label_version) if test_set else None
    return scorer.Subjects(**version.subjects) if version and version.subjects else None
