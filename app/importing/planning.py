"""Works out what a data set would change, before anything is stored."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import select

import scorer
from app.challenges.lookup import tracks_of
from app.challenges.rounds import has_submissions
from app.challenges.stored_sets import stored_test_sets, stored_training_sets
from app.consent.data import swapped_media
from app.consent.snapshots import title_of_test_set
from app.core.errors import Conflict
from app.core.files import StoredFile
from app.core.site import Db
from app.datasets.archives import digest_of, training_texts
from app.datasets.extras import find_extra
from app.datasets.splits import LabelledVideos
from app.importing.inspection import TrackContents
from app.importing.reading import Dataset, ExtraFile
from app.labels.parts import is_given_anew
from app.labels.versions import matching_versions
from app.models.challenges import Challenge, Round
from app.models.datasets import SPLIT_TITLES, Extra, OpenSplit, TestSet
from scorer import listed

_WOULD_LOSE_VIDEOS = "This would replace {} by one without videos. Upload the videos with it."


@dataclass
class SplitPlan:
    title: str
    split: LabelledVideos
    needs_zip: bool = True
    # The zip, once it is packed.
    zip: StoredFile | None = None


@dataclass
class TrainingPlan(SplitPlan):
    digest: str = ""


@dataclass
class TestPlan(SplitPlan):
    stored: TestSet | None = None
    has_new_labels: bool = True
    has_new_parts: bool = False
    # New labels wait as a label fix if the set has submissions. They may be waiting already.
    is_fix: bool = False
    waiting_number: int | None = None


@dataclass
class TrackPlan:
    contents: TrackContents
    training: dict[OpenSplit, TrainingPlan]
    test_sets: dict[str, TestPlan]

    @property
    def splits(self) -> list[SplitPlan]:
        return [*self.training.values(), *self.test_sets.values()]


@dataclass
class Plan:
    dataset: Dataset
    tracks: list[TrackPlan]
    # Those that are not stored as they are.
    extras: list[ExtraFile]
    # What was stored when the reading began, as `data_state` sums it up.
    state: list[object]

    @property
    def splits(self) -> list[SplitPlan]:
        return [split for track in self.tracks for split in track.splits]

    @property
    def changes_data(self) -> bool:
        has_zips = any(split.needs_zip for split in self.splits)
        tests = [test for track in self.tracks for test in track.test_sets.values()]
        has_news = any(test.has_new_labels or test.has_new_parts for test in tests)
        return has_zips or bool(self.extras) or has_news


def plan_import(db: Db, challenge: Challenge | None, dataset: Dataset, state: list[object]) -> Plan:
    """Compares the data set with what is stored, and refuses what can never be loaded."""
    extras = [extra for extra in dataset.extras if not _is_stored(db, challenge, extra)]
    return Plan(dataset, [_plan_track(db, track) for track in dataset.tracks], extras, state)


def _plan_track(db: Db, track: TrackContents) -> TrackPlan:
    training = {name: _plan_training_set(db, track, name) for name in track.training}
    test_sets = {name: _plan_test_set(db, track, name) for name in track.test_sets}
    return TrackPlan(track, training, test_sets)


def _plan_training_set(db: Db, track: TrackContents, name: OpenSplit) -> TrainingPlan:
    split, stored = track.training[name], stored_training_sets(db, track.stored).get(name)
    plan = TrainingPlan(f"the {track.slug} {SPLIT_TITLES[name]}", split)
    plan.digest = digest_of(training_texts(track.slug, name, split))
    if not stored:
        return plan
    if stored.report["video_files"] and not split.media.files:
        raise Conflict(_WOULD_LOSE_VIDEOS.format(plan.title))
    is_same = stored.report["digest"] == plan.digest
    plan.needs_zip = not is_same or stored.videos != split.media.fingerprints
    return plan


def _plan_test_set(db: Db, track: TrackContents, name: str) -> TestPlan:
    split, stored = track.test_sets[name], stored_test_sets(db, track.stored).get(name)
    title = title_of_test_set(track.slug, name)
    plan = TestPlan(title, split, needs_zip=bool(split.media.files), stored=stored)
    plan.has_new_parts = is_given_anew(db, stored, split.private_videos, split.truth.manifest)
    if not stored:
        return plan
    in_use = has_submissions(db, Round.test_set_id == stored.id)
    if stored.manifest_digest != split.truth.asked.digest:
        _require_replaceable(plan, stored, in_use)
        return plan
    swapped = swapped_media(stored.videos, split.media.fingerprints)
    if stored.is_stripped and stored.videos == split.media.fingerprints:
        plan.needs_zip = False
    versions = matching_versions(db, stored, split.truth)
    plan.has_new_labels = stored.label_version not in versions
    if plan.has_new_labels and in_use and swapped:
        # New media may come with the old labels, and new labels with the old media. If both differ,
        # these are probably other videos under the same ids.
        raise Conflict(
            f"There are submissions for {title}, and this upload has both other labels and other "
            f"video files ({listed(swapped)}). Load it under a new test set name or, for a label "
            "fix, upload the labels alone."
        )
    if plan.has_new_labels:
        plan.waiting_number = None if swapped else _waiting_number(plan, stored, versions)
        plan.is_fix = in_use
    return plan


def _require_replaceable(plan: TestPlan, stored: TestSet, in_use: bool) -> None:
    old, new = scorer.Manifest.from_dict(stored.manifest), plan.split.truth.asked
    missing = [video for video in old.videos if video not in new.spans]
    labelled = len(old.videos) - len(plan.split.truth.decoys)
    if in_use and missing and len(new.videos) + len(missing) == len(old.videos):
        raise Conflict(
            f"A label fix needs the labels of all {labelled} videos of {plan.title}, "
            f"changed or not. These lack {listed(missing)}."
        )
    before, after = ({(v, m.frame_counts.get(v)) for v in m.videos} for m in (old, new))
    differing = listed(sorted({video for video, _ in before ^ after})) or "the frame numbers"
    if in_use:
        raise Conflict(
            f"There are submissions for {plan.title}, and these labels are for other videos or "
            f"frame counts ({differing}). Upload labels for the same videos, or load these as a "
            "new test set for a phase of its own."
        )
    if stored.archive_id and not plan.split.media.files:
        raise Conflict(_WOULD_LOSE_VIDEOS.format(plan.title))


def _waiting_number(plan: TestPlan, stored: TestSet, versions: Mapping[int, bool]) -> int | None:
    """Finds these labels among the waiting versions. Being an older version is a mistake."""
    if waiting := [number for number, is_waiting in versions.items() if is_waiting]:
        return waiting[0]
    if versions:
        # Most likely a stale folder, which would undo what was decided in the browser.
        raise Conflict(
            f"These labels for {plan.title} are those of the earlier version {max(versions)}, "
            f"while version {stored.label_version} is in force. Upload the current labels or, to "
            f"go back, first put version {max(versions)} in force under Data and labels."
        )
    return None


def _is_stored(db: Db, challenge: Challenge | None, extra: ExtraFile) -> bool:
    """Tells whether this very file is offered already, and with the same release."""
    stored = find_extra(db, challenge, extra.title)
    if not stored or not stored.file_id or stored.test_set != extra.test_set:
        return False
    return db.find(StoredFile, stored.file_id).sha256 == extra.sha256


def data_state(db: Db, challenge: Challenge | None) -> list[object]:
    """Sums up all that a plan rests on, to notice a change while its zips were being packed."""
    if not challenge:
        return []
    state: list[object] = list(
        db.scalars(select(Extra.file_id).filter_by(challenge_id=challenge.id))
    )
    for track in tracks_of(db, challenge):
        state += [
            track.stored_rules,
            *(s.archive_id for s in stored_training_sets(db, track).values()),
        ]
        for each in stored_test_sets(db, track).values():
            in_use = has_submissions(db, Round.test_set_id == each.id)
            state.append((each.id, each.archive_id, each.label_version, in_use))
    return state
