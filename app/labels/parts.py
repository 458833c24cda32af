"""Which videos of a test set are private: as the organisers gave them, or as they were drawn."""

import secrets
from collections.abc import Collection, Sequence

import numpy as np
from sqlalchemy import select

import scorer
from app.challenges.rounds import has_submissions
from app.core.errors import Conflict, Invalid
from app.core.site import Db
from app.datasets.splits import LabelledVideos
from app.labels.drawing import draw_private_part, recordings_of
from app.labels.hidden import truth_under
from app.models.challenges import Round
from app.models.datasets import PrivatePart, TestSet


def private_part_of(db: Db, test_set: TestSet) -> PrivatePart | None:
    return db.scalar(select(PrivatePart).filter_by(test_set_id=test_set.id))


def is_given_anew(
    db: Db, test_set: TestSet | None, given: list[str], labelled: scorer.Manifest
) -> bool:
    """Tells whether a subjects table gives private videos, and others than the test set has."""
    stored = private_part_of(db, test_set) if test_set else None
    return bool(given) and (not stored or given != _among(labelled, stored.videos))


def _among(labelled: scorer.Manifest, videos: list[str]) -> list[str]:
    """Leaves out the videos that a label fix has made decoys."""
    return [video for video in videos if video in labelled.spans]


def update_private_part(
    db: Db, test_set: TestSet, split: LabelledVideos, has_new_labels: bool
) -> None:
    """Stores the parts that an upload gives. Once something is scored on them, they are fixed.

    Until then, new labels are drawn afresh, since they may come with other videos or subjects.
    """
    stored, given = private_part_of(db, test_set), split.private_videos
    is_new = is_given_anew(db, test_set, given, split.truth.manifest)
    if stored and has_submissions(db, Round.private_part_id == stored.id):
        if is_new:
            raise Conflict(
                f"There are submissions on the parts of the test set “{test_set.name}”, and "
                "subjects.csv gives other parts. Upload it as it was, or without the column part."
            )
        if (
            not 0
            < len(_among(split.truth.manifest, stored.videos))
            < len(split.truth.manifest.videos)
        ):
            raise Conflict(f"A part of the test set “{test_set.name}” would have no label left.")
        return
    if stored and (is_new or (has_new_labels and not given)):
        db.delete(stored)
        db.flush()
    if is_new:
        _require_views_together(split.truth, set(given))
        _store(db, test_set, given, is_given=True)


def _require_views_together(truth: scorer.Truth, private: set[str]) -> None:
    first_views: dict[int, str] = {}
    for video, recording in zip(truth.manifest.videos, recordings_of(truth).tolist(), strict=True):
        first = first_views.setdefault(recording, video)
        if (first in private) != (video in private):
            raise Invalid(
                f"{first} and {video} are views with the same labels, so subjects.csv must put "
                "them into the same part."
            )


def ensure_private_part(db: Db, test_set: TestSet, alike: Sequence[TestSet]) -> PrivatePart | None:
    """Finds or draws the private part. A set of a single recording has none.

    `alike` are sets with the same labels. Their parts are taken over where the ids allow it, or
    one set's public part would give away the other's private one.
    """
    if stored := private_part_of(db, test_set):
        return stored
    for other in alike:
        if other.videos.keys() == test_set.videos.keys() and (part := private_part_of(db, other)):
            return _store(db, test_set, part.videos, is_given=False)
    truth = truth_under(db, test_set.id, test_set.label_version)
    is_private = draw_private_part(truth, _secret_seed())
    if is_private is None:
        return None
    videos = [truth.manifest.videos[at] for at in np.flatnonzero(is_private)]
    return _store(db, test_set, videos, is_given=False)


def _secret_seed() -> int:
    return secrets.randbits(128)


def _store(db: Db, test_set: TestSet, videos: Collection[str], is_given: bool) -> PrivatePart:
    return db.insert(PrivatePart(test_set_id=test_set.id, videos=sorted(videos), is_given=is_given))


def truth_on(truth: scorer.Truth, videos: Collection[str]) -> scorer.Truth:
    """Keeps the labels and partitions of some videos. Notes on the whole set are left out."""
    picked = truth.subset(videos)
    partitions = {
        name: [video for video in members if video in videos]
        for name, members in truth.partitions.items()
    }
    return scorer.Truth(picked.manifest, picked.raw, partitions=partitions, subjects=truth.subjects)
