"""Stores an inspected track: the zips for participants, and the hidden labels."""

import json
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass

from sqlalchemy import select

import scorer
from app.audit.log import record
from app.catalogue.rounds import has_submissions
from app.challenges.models import Challenge, Round, Track
from app.challenges.rounds import update_rounds
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.files import StoredFile, erase, storing
from app.core.formats import csv_table
from app.core.site import Db
from app.datasets.archives import write_archive
from app.datasets.models import TestSet, TrainingSet
from app.datasets.splits import LabelledVideos
from app.datasets.stored import stored_test_sets, stored_training_set
from app.importing.inspection import Inspection
from app.labels.versions import LabelFix, swapped_videos, switch_version, version_for

_WOULD_LOSE_VIDEOS = "This would replace the {} by one without videos. Upload the videos with it."


@dataclass(frozen=True)
class Packed:
    inspection: Inspection
    training: StoredFile | None
    tests: dict[str, StoredFile]


def pack(db: Db, stack: ExitStack, found: Inspection) -> Packed:
    """The slow part, done before the transaction. `stack` removes zips that end up unused."""

    def stored(split: str, videos: LabelledVideos, texts: Mapping[str, bytes]) -> StoredFile:
        with tempfile.TemporaryFile(dir=db.site.scratch) as file:
            write_archive(file, f"{found.kind}/{split}", videos.videos.paths, texts)
            return stack.enter_context(storing(db, file, "application/zip"))

    training = None
    if found.training:
        training = stored("train", found.training, _training_texts(found.training))
    tests = {
        name: stored("test", split, {})
        for name, split in found.test_sets.items()
        if split.videos.paths
    }
    return Packed(found, training, tests)


def load(
    db: Db, actor: Actor, challenge: Challenge, track: Track, packed: Packed, note: str
) -> list[LabelFix]:
    actor.require_organiser(challenge.id)
    fixes = []
    with db.writing():
        if packed.training and (split := packed.inspection.training):
            training = stored_training_set(db, track) or TrainingSet(track_id=track.id)
            if training.id and training.report["video_files"] and not split.videos.paths:
                raise Conflict(_WOULD_LOSE_VIDEOS.format(f"{track.slug} training set"))
            training.videos, training.report = dict(split.videos.hashes), split.report
            if _swap_archive(db, training, packed.training):
                record(db, actor, "data.loaded", f"{track.slug}, train", challenge_id=challenge.id)
        for name, split in packed.inspection.test_sets.items():
            stored = select(TestSet.id).filter_by(track_id=track.id, name=name)
            in_use = has_submissions(db, Round.test_set_id.in_(stored))
            test_set = _test_set_for(db, track, name, split, in_use)
            place = f"{track.slug}, test set {name}"
            if version := version_for(db, test_set, split, note):
                detail = f"{place}, version {version.number}. {note}".strip()
                record(db, actor, "labels.uploaded", detail, challenge_id=challenge.id)
                if in_use:
                    _require_same_videos(track, test_set, split)
                    version.is_waiting = True
                    fixes.append(LabelFix(test_set.id, version.number))
                else:
                    switch_version(db, test_set, version.number)
            if name in packed.tests:
                test_set.videos = dict(split.videos.hashes)
                if _swap_archive(db, test_set, packed.tests[name]):
                    record(db, actor, "data.loaded", place, challenge_id=challenge.id)
        update_rounds(db, challenge)
    return fixes


def _require_same_videos(track: Track, test_set: TestSet, split: LabelledVideos) -> None:
    """A repaired video keeps its labels, and a label fix its videos. Ids alone tell nothing."""
    if other := swapped_videos(test_set, split):
        raise Conflict(
            f"The {track.slug} test set “{test_set.name}” has submissions, and this upload has "
            f"both other labels and other video files ({scorer.problems.listed(other)}). Load it "
            "under a new test set name or, for a label fix, upload the labels alone."
        )


def _training_texts(split: LabelledVideos) -> dict[str, bytes]:
    truth, kind = split.truth, split.truth.protocol.track
    texts = {}
    for video in truth.manifest.videos:
        name, content = scorer.label_file(video, truth.labels(video), protocol=truth.protocol)
        texts[f"{kind}/train/{video}/{name}"] = content
    if split.subjects:
        rows = [(video, subject, "train") for video, subject in split.subjects.train.items()]
        texts[f"{kind}/subjects.csv"] = csv_table(("video", "subject", "split"), sorted(rows))
    if truth.protocol != scorer.default_protocol(kind):
        texts[f"{kind}/protocol.json"] = json.dumps(truth.protocol.to_dict()).encode()
    return texts


def _swap_archive(db: Db, owner: TrainingSet | TestSet, new: StoredFile) -> bool:
    old = owner.archive_id
    if old and db.find(StoredFile, old).sha256 == new.sha256:
        return False
    owner.archive_id = db.insert(new).id
    db.add(owner)
    erase(db, old)
    return True


def _test_set_for(db: Db, track: Track, name: str, split: LabelledVideos, in_use: bool) -> TestSet:
    manifest = split.truth.manifest
    stored = {each.name: each for each in stored_test_sets(db, track)}
    test_set = stored.get(name) or TestSet(track_id=track.id, name=name, label_version=0)
    if test_set.manifest_digest == manifest.digest:
        return test_set
    missing = [video for video in test_set.videos or () if video not in manifest.videos]
    if in_use and len(manifest.videos) + len(missing) == len(test_set.videos) and missing:
        raise Conflict(
            f"A label fix needs the labels of all {len(test_set.videos)} {track.slug} test videos, "
            f"changed or not. These lack {scorer.problems.listed(missing)}."
        )
    if in_use:
        raise Conflict(
            f"The {track.slug} test set “{name}” has submissions, and these labels are for other "
            f"videos or frame counts ({_difference(test_set, manifest)}). Upload labels for the "
            "same videos, or load these as a new test set for a phase of its own."
        )
    if test_set.archive_id and not split.videos.paths:
        raise Conflict(_WOULD_LOSE_VIDEOS.format(f"{track.slug} test set “{name}”"))
    test_set.manifest, test_set.manifest_digest = manifest.to_dict(), manifest.digest
    test_set.videos = dict.fromkeys(manifest.videos)
    return db.insert(test_set)


def _difference(test_set: TestSet, new: scorer.Manifest) -> str:
    old = scorer.Manifest.from_dict(test_set.manifest)
    before, after = ({(v, m.frame_counts.get(v)) for v in m.videos} for m in (old, new))
    return scorer.problems.listed(sorted({video for video, _ in before ^ after}))
