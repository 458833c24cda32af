"""Tells how another subjects table would divide a stored test set."""

import scorer
from app.core.site import Db
from app.datasets.part_column import private_videos
from app.labels.hidden import truth_under
from app.labels.parts import is_given_anew
from app.labels.versions import matching_versions, waiting_fixes
from app.models.challenges import Challenge, Track
from app.models.datasets import TestSet

UNSEEN = "person_independent"


def partitions_of(db: Db, test_set: TestSet) -> dict[str, tuple[str, ...]]:
    return truth_under(db, test_set.id, test_set.label_version).partitions


def repartitioned(db: Db, test_set: TestSet, subjects: scorer.Subjects) -> scorer.Truth | None:
    """Gives the labels in force with the table's partitions, if they or the parts differ now."""
    present = truth_under(db, test_set.id, test_set.label_version)
    given = private_videos(subjects, present.manifest.videos)
    if is_given_anew(db, test_set, given, present.manifest):
        return present.split_by(subjects)
    if UNSEEN not in present.partitions:
        return None
    new = present.split_by(subjects)
    return None if new.partitions == present.partitions else new


def has_other_fix_waiting(db: Db, test_set: TestSet, truth: scorer.Truth) -> bool:
    challenge = db.find(Challenge, db.find(Track, test_set.track_id).challenge_id)
    waiting = {fix.number for fix in waiting_fixes(db, challenge) if fix.test_set_id == test_set.id}
    return bool(waiting - matching_versions(db, test_set, truth).keys())
