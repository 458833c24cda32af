"""Finds test videos among those whose labels participants hold or will get.

Only what an import adds is refused, so that a label fix is never held up by earlier data.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from app.challenges.stored_sets import stored_test_sets, stored_training_sets
from app.core.progress import Progress
from app.core.site import Db
from app.datasets.identities import copies_among, identify, namesakes_among, with_labels
from app.datasets.known_sets import KnownSet, hidden_sets, identities_of, open_sets, served_sets
from app.datasets.splits import LabelledVideos
from app.importing.inspection import TrackContents
from app.models.datasets import SPLIT_TITLES, TestSet, TrainingSet
from scorer import Fault, Findings, counted, listed

_IN_BOTH = Fault(
    "test_video_in_training",
    "A test video is also among the training data, so its labels would be published",
    "Keep each video in one split. If two different videos have one id, rename one.",
)


def _served(title: str) -> Fault:
    return Fault(
        "test_video_served",
        f"Participants have downloaded a test video with its labels, in {title}",
        "Test on other videos. If two different videos have one id, rename the test video.",
    )


def _elsewhere(test: str, training: str) -> Fault:
    return Fault(
        "test_video_in_training",
        f"A video of {test} is also in {training}, so its labels would be published",
        "Keep a test set's videos out of all training data until its phases are over.",
    )


def identify_videos(db: Db, track: TrackContents, progress: Progress) -> None:
    """Works out the identities of the videos in each split."""
    stored = stored_test_sets(db, track.stored)
    for split in track.splits:
        files = {video: each.values() for video, each in split.media.files.items()}
        split.identities = identify(split.media.fingerprints, files, progress)
    for name, split in track.test_sets.items():
        # A label fix comes without media, so the stored hashes still count.
        if name in stored and not split.media.files:
            known = identities_of(stored[name])
            split.identities = {v: known.get(v, new) for v, new in split.identities.items()}


def check_copies(db: Db, tracks: Sequence[TrackContents]) -> None:
    """Compares the test sets with the open splits, in every challenge, and with all served."""
    opened, tested = _sets_after_import(db, tracks)
    findings, served = Findings(), served_sets(db)
    for test in tested:
        for each in served if test.new else ():
            for video in test.new & test.given_away_by(each).keys():
                findings.add(_served(each.title), video)
        for training in opened:
            if not (test.new or training.new):
                continue
            is_one_track = test.track_id == training.track_id
            fault = _IN_BOTH if is_one_track else _elsewhere(test.title, training.title)
            twins = _twins(test, training) if is_one_track else test.given_away_by(training)
            for video, twin in twins.items():
                if video in test.new or twin in training.new:
                    findings.add(fault, video)
    findings.refuse_if_any()
    for place, track in enumerate(tracks, 1):
        own = _id_of(track, place)
        pairs = [(a, b) for a in tested for b in opened if a.track_id == b.track_id == own]
        for split in track.splits[:1]:
            found = [doubt for pair in pairs for doubt in _doubts(*pair)]
            split.doubts = list(dict.fromkeys([*split.doubts, *found]))


def _twins(test: KnownSet, training: KnownSet) -> dict[str, str]:
    """Finds the videos that two splits of one track share. Without media, an id is enough."""
    namesakes = namesakes_among(test.videos, training.videos)
    return copies_among(test.videos, training.videos) | {
        video: twin
        for video, twin in namesakes.items()
        if not (test.videos[video]["hashes"] and training.videos[twin]["hashes"])
    }


def _doubts(test: KnownSet, training: KnownSet) -> Iterator[str]:
    """Asks about one id with two contents, which may be one video that was encoded again."""
    namesakes = namesakes_among(test.videos, training.videos)
    ids = [video for video, twin in namesakes.items() if video in test.new or twin in training.new]
    if ids:
        yield (
            f"Take {counted(len(ids), 'id')} ({listed(ids)}) to mean other videos in "
            f"{test.title} than in {training.title}. Their files differ, but if they show the "
            "same, their labels are published."
        )


def _sets_after_import(
    db: Db, tracks: Sequence[TrackContents]
) -> tuple[list[KnownSet], list[KnownSet]]:
    """Lists the open splits and the test sets as they will be."""
    own = [track.stored.id for track in tracks if track.stored]
    opened = {(each.track_id, each.name): each for each in open_sets(db)}
    tested = {(each.track_id, each.name): each for each in hidden_sets(db, also_of=own)}
    for place, track in enumerate(tracks, 1):
        track_id = _id_of(track, place)
        blank = KnownSet("", track.rules.classes, {}, track_id)
        for split_name, split in track.training.items():
            stored = stored_training_sets(db, track.stored).get(split_name)
            title = f"the {track.slug} {SPLIT_TITLES[split_name]}"
            opened[track_id, split_name] = _uploaded(replace(blank, title=title), split, stored)
        for name, split in track.test_sets.items():
            test_set = stored_test_sets(db, track.stored).get(name)
            title = f"the {track.slug} test set “{name}”"
            tested[track_id, name] = _uploaded(replace(blank, title=title), split, test_set)
    return list(opened.values()), list(tested.values())


def _id_of(track: TrackContents, place: int) -> int:
    """Gives a track that is not stored yet an id that no stored one has."""
    return track.stored.id if track.stored else -place


def _uploaded(
    blank: KnownSet, split: LabelledVideos, stored: TrainingSet | TestSet | None
) -> KnownSet:
    videos = with_labels(split.identities, split.truth)
    return replace(blank, videos=videos, new=frozenset(split.new_videos(stored)))
