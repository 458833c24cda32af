"""Keeps a track's subjects table whole across uploads, and its partitions true to it."""

from collections.abc import Iterable, Mapping, Sequence

import scorer
from app.challenges.stored_sets import stored_test_sets, stored_training_sets
from app.core.errors import Conflict
from app.core.site import Db
from app.datasets.media.finding import Media
from app.datasets.served_people import marks_of, people_held, with_people
from app.datasets.splits import LabelledVideos
from app.datasets.subject_tables import joined, subject_table
from app.importing.inspection import TrackContents
from app.labels.partitions import UNSEEN, has_other_fix_waiting, partitions_of, repartitioned
from scorer import Fault, Findings, words

_UNLISTED = Fault(
    "missing_subject",
    "Nobody can count as unseen while the subject of a training or validation video is unknown",
    "Upload a subjects table that lists every training and validation video.",
)


def complete_subjects(db: Db, track: TrackContents) -> None:
    """Gives every split the whole table, and adds the stored test sets whose partitions move."""
    videos = _videos_after_import(db, track)
    table = track.subjects = joined(subject_table(db, track.stored), track.subjects, videos)
    if not table:
        return
    for split in track.training.values():
        split.subjects = table
    track.served_people = _people_of_gone_videos(db, track)
    table = with_people(table, track.served_people)
    for split in track.test_sets.values():
        if split.subjects or not _unlisted(split.truth.manifest.videos, table):
            split.truth, split.subjects = split.truth.split_by(table), table
    if track.splits:
        _add_repartitioned(db, track, table)


def _people_of_gone_videos(db: Db, track: TrackContents) -> dict[str, str]:
    """Gives the subjects of the served videos that the track will not have after the import.

    If the import keeps no video at all, it is another corpus, whose names mean other people.
    """
    if not (held := people_held(db, track.stored)):
        return {}
    training = {name: s.videos for name, s in stored_training_sets(db, track.stored).items()}
    tests = {name: s.videos for name, s in stored_test_sets(db, track.stored).items()}
    before = _marks([*training.values(), *tests.values()]) | held.keys()
    training |= {name: split.media.fingerprints for name, split in track.training.items()}
    # A label fix comes without media, and the stored ones stay.
    tests |= {
        name: split.media.fingerprints
        for name, split in track.test_sets.items()
        if name not in tests or split.new_videos(stored_test_sets(db, track.stored)[name])
    }
    loaded = _marks(training.values())
    if before.isdisjoint(loaded | _marks(tests.values())):
        return {}
    return {mark: subject for mark, subject in held.items() if mark not in loaded}


def _marks(splits: Iterable[Mapping[str, str | None]]) -> set[str]:
    return {mark for videos in splits for mark in marks_of(videos).values()}


def _add_repartitioned(db: Db, track: TrackContents, table: scorer.Subjects) -> None:
    for name, test_set in stored_test_sets(db, track.stored).items():
        if name in track.test_sets or not (truth := repartitioned(db, test_set, table)):
            continue
        if has_other_fix_waiting(db, test_set, truth):
            raise Conflict(
                f"This upload changes the partitions of the {track.slug} test set “{name}”, "
                "for which a label fix waits. Decide on that first."
            )
        media = Media(fingerprints=dict.fromkeys(truth.asked.videos))
        track.test_sets[name] = LabelledVideos(truth, media, table)


def check_subjects_known(db: Db, track: TrackContents, findings: Findings) -> None:
    """Finds open videos of unknown people, if a test set calls anyone unseen."""
    stored = stored_test_sets(db, track.stored)
    before = {name for name, each in stored.items() if partitions_of(db, each).get(UNSEEN)}
    now = {name for name, split in track.test_sets.items() if split.truth.partitions.get(UNSEEN)}
    if not (track.subjects and (before or now)):
        return
    if now - before:
        videos = _videos_after_import(db, track)
        to_check = [*videos["train"], *videos["val"]]
    else:
        training, splits = stored_training_sets(db, track.stored), track.training.items()
        to_check = [v for name, split in splits for v in split.new_videos(training.get(name))]
    for video in _unlisted(to_check, track.subjects):
        findings.add(_UNLISTED, video)


def _unlisted(videos: Sequence[str], table: scorer.Subjects) -> list[str]:
    listed = set(map(words, table.by_video))
    return [video for video in videos if words(video) not in listed]


def _videos_after_import(db: Db, track: TrackContents) -> dict[str, list[str]]:
    """Lists the ids of the training set, the validation set and all test sets."""
    videos: dict[str, list[str]] = {"train": [], "val": []}
    for name, stored in stored_training_sets(db, track.stored).items():
        videos[name] = list(stored.videos)
    for name, split in track.training.items():
        videos[name] = list(split.truth.manifest.videos)
    tests = {name: list(each.videos) for name, each in stored_test_sets(db, track.stored).items()}
    tests |= {name: list(split.truth.asked.videos) for name, split in track.test_sets.items()}
    return videos | {"test": [video for each in tests.values() for video in each]}
