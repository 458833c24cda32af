"""Runs every check on a data set that has been read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import scorer
from app.challenges.rounds import has_submissions
from app.challenges.stored_sets import stored_test_sets
from app.core.progress import Progress
from app.core.site import Db
from app.datasets.splits import LabelledVideos
from app.importing.checks.copies import check_copies, identify_videos
from app.importing.checks.decoys import doubt_decoys
from app.importing.checks.extras import check_extras
from app.importing.checks.id_patterns import check_id_patterns
from app.importing.checks.ids import check_test_ids
from app.importing.checks.lacking_classes import doubt_lacking_classes
from app.importing.checks.mixed_splits import check_open_split, check_test_split
from app.importing.checks.subjects import check_subjects_known, complete_subjects
from app.importing.checks.unseen_people import doubt_unseen_people
from app.importing.inspection import TrackContents
from app.importing.reading import Dataset
from app.labels.versions import stored_decoys
from app.models.challenges import Challenge, Round
from app.models.datasets import TestSet
from scorer import Fault, Findings

_NOTHING_TO_SCORE = Fault(
    "all_zero", "No scored label is active or annotated anywhere", "Upload the real labels."
)


def check_dataset(
    db: Db, challenge: Challenge | None, dataset: Dataset, progress: Progress
) -> None:
    """Completes the tracks' subjects and identities, or refuses with all that was found."""
    problems: list[scorer.Problem] = []
    for track in dataset.tracks:
        complete_subjects(db, track)
        identify_videos(db, track, progress)
        for name, split in track.training.items():
            with _noting(problems, f"{track.slug}/{name}") as findings:
                check_open_split(split, findings)
        with _noting(problems, f"{track.slug}/test") as findings:
            _check_test_sets(db, track, findings)
        with _noting(problems, track.slug) as findings:
            check_subjects_known(db, track, findings)
    with _noting(problems, "extras") as findings:
        check_extras(db, challenge, dataset, findings)
    try:
        check_copies(db, dataset.tracks)
    except scorer.Refused as refusal:
        problems += refusal.problems
    if problems:
        raise scorer.Refused(problems)
    doubt_unseen_people(db, challenge.slug if challenge else dataset.file.slug, dataset.tracks)


def _check_test_sets(db: Db, track: TrackContents, findings: Findings) -> None:
    stored = stored_test_sets(db, track.stored)
    for name, split in track.test_sets.items():
        if not split.truth.positive.any():
            findings.add(_NOTHING_TO_SCORE, None)
        # A test set with submissions cannot be renamed, and its labels must stay correctable.
        if name not in stored or not has_submissions(db, Round.test_set_id == stored[name].id):
            check_test_split(split, findings)
            check_test_ids(split, findings)
            if doubt := check_id_patterns(split, findings):
                track.doubtful_ids[name] = doubt
            title = f"the {track.slug} test set “{name}”"
            if not _has_same_decoys(db, split, stored.get(name)):
                doubt_decoys(title, split)
            if split.new_videos(stored.get(name)):
                doubt_lacking_classes(db, track, title, split)


def _has_same_decoys(db: Db, split: LabelledVideos, stored: TestSet | None) -> bool:
    """Tells whether any question about them has been answered already."""
    if not stored or split.new_videos(stored):
        return False
    return split.truth.decoys == stored_decoys(db, stored)


@contextmanager
def _noting(problems: list[scorer.Problem], place: str) -> Iterator[Findings]:
    findings = Findings()
    yield findings
    problems += [replace(each, message=f"{place}: {each.message}") for each in findings.problems()]
