"""Stores what a plan calls for: the zips for participants, and the hidden labels."""

import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from app.audit.log import record
from app.challenges.stored_sets import stored_training_sets
from app.core.actor import Actor
from app.core.files import StoredFile, erase, storing
from app.core.progress import Progress
from app.core.site import Db
from app.datasets.archives import write_test_zip, write_training_zip
from app.datasets.identities import with_labels
from app.datasets.name_tables import withdraw_names
from app.datasets.splits import LabelledVideos
from app.datasets.subject_tables import keep_subject_table
from app.importing.planning import TestPlan, TrackPlan, TrainingPlan
from app.labels.parts import update_private_part
from app.labels.versions import LabelFix, add_version, switch_version, update_report
from app.models.challenges import Track
from app.models.datasets import OpenSplit, TestSet, TrainingSet


def pack(db: Db, stack: ExitStack, plan: TrackPlan, progress: Progress) -> None:
    """Does the slow part, before the transaction. `stack` removes zips that end up unused."""
    slug, scratch = plan.contents.slug, db.site.scratch

    def stored(title: str, write: Callable[..., None]) -> StoredFile:
        with tempfile.TemporaryFile(dir=scratch) as file:
            write(
                file, progress=lambda step, done, total: progress(f"{title}: {step}", done, total)
            )
            return stack.enter_context(storing(db, file, "application/zip"))

    for name, training in plan.training.items():
        if training.needs_zip:
            write = partial(write_training_zip, track=slug, name=name, split=training.split)
            training.zip = stored(f"{slug}/{name}", write)
    for test in plan.test_sets.values():
        if test.needs_zip:
            manifest, media = test.split.truth.asked, test.split.media
            write = partial(
                write_test_zip, track=slug, manifest=manifest, media=media, scratch=scratch
            )
            test.zip = stored(f"{slug}/test", write)


def store_track(db: Db, actor: Actor, track: Track, plan: TrackPlan, note: str) -> list[LabelFix]:
    """Stores a packed plan, inside the caller's transaction. Returns the label fixes that wait."""
    if plan.contents.subjects:
        keep_subject_table(db, track, plan.contents.subjects, plan.contents.served_people)
    for split, training in plan.training.items():
        _store_training_set(db, actor, track, split, training)
    fixes = []
    for name, test in plan.test_sets.items():
        test_set = _store_test_set(db, actor, track, name, test)
        update_private_part(db, test_set, test.split, test.has_new_labels)
        if not test.has_new_labels:
            update_report(db, test_set, test.split)
            continue
        number = test.waiting_number or _store_labels(db, actor, track, test_set, test, note)
        if test.is_fix:
            fixes.append(LabelFix(test_set.id, number))
        else:
            switch_version(db, test_set, number)
    return fixes


def _store_training_set(
    db: Db, actor: Actor, track: Track, split: OpenSplit, plan: TrainingPlan
) -> None:
    stored = stored_training_sets(db, track).get(split)
    training = stored or TrainingSet(track_id=track.id, split=split)
    _withdraw_replaced_names(db, stored, plan.split)
    training.videos = dict(plan.split.media.fingerprints)
    training.identities = with_labels(plan.split.identities, plan.split.truth)
    training.report = plan.split.report | {"digest": plan.digest}
    if plan.zip:
        _replace_zip(db, training, plan.zip)
        record(db, actor, "data.loaded", f"{track.slug}, {split}", challenge_id=track.challenge_id)


def _store_test_set(db: Db, actor: Actor, track: Track, name: str, plan: TestPlan) -> TestSet:
    """Stores the public side: the manifest and the media."""
    test_set = plan.stored or TestSet(track_id=track.id, name=name, label_version=0)
    manifest = plan.split.truth.asked.named(track.slug)
    _withdraw_replaced_names(db, plan.stored, plan.split)
    if plan.split.media.files or not test_set.archive_id:
        test_set.identities = plan.split.identities
    if test_set.manifest_digest != manifest.digest:
        test_set.manifest, test_set.manifest_digest = manifest.to_dict(), manifest.digest
        test_set.videos = dict.fromkeys(manifest.videos)
        db.insert(test_set)
    if plan.zip:
        test_set.videos, test_set.is_stripped = dict(plan.split.media.fingerprints), True
        _replace_zip(db, test_set, plan.zip)
        place = f"{track.slug}, test set {name}"
        record(db, actor, "data.loaded", place, challenge_id=track.challenge_id)
    return test_set


def _withdraw_replaced_names(
    db: Db, stored: TrainingSet | TestSet | None, split: LabelledVideos
) -> None:
    if stored:
        kept = split.media.fingerprints.keys() - split.new_videos(stored)
        withdraw_names(db, stored.track_id, stored.videos.keys() - kept)


def _store_labels(
    db: Db, actor: Actor, track: Track, test_set: TestSet, plan: TestPlan, note: str
) -> int:
    number = add_version(db, test_set, plan.split, note, is_waiting=plan.is_fix)
    detail = f"{track.slug}, test set {test_set.name}, version {number}. {note}".strip()
    record(db, actor, "labels.uploaded", detail, challenge_id=track.challenge_id)
    return number


def _replace_zip(db: Db, owner: TrainingSet | TestSet, new: StoredFile) -> None:
    old = owner.archive_id
    owner.archive_id = db.insert(new).id
    db.add(owner)
    erase(db, old)
