"""Finds test videos among those whose labels participants get."""

from collections.abc import Mapping

from app.challenges.stored_sets import stored_test_sets, stored_training_sets
from app.core.site import Db
from app.importing.inspection import TrackContents
from scorer import Fault, Findings, words
from scorer.datasets.media import recording_of

Fingerprints = Mapping[str, str | None]

_IN_BOTH = Fault(
    "test_video_in_training",
    "A test video is also among the training data, so its labels would be published",
    "Remove it from one of the two.",
)


def check_apart(db: Db, found: TrackContents, findings: Findings) -> None:
    """Compares every test set with every open split, whether it is stored or new."""
    training = {name: each.videos for name, each in stored_training_sets(db, found.stored).items()}
    training |= {name: split.media.fingerprints for name, split in found.training.items()}
    tests = {name: each.videos for name, each in stored_test_sets(db, found.stored).items()}
    for name, split in found.test_sets.items():
        # A label fix comes without media, so the stored hashes still count.
        known = {} if split.media.files else tests.get(name, {})
        tests[name] = {v: known.get(v, new) for v, new in split.media.fingerprints.items()}
    for test in tests.values():
        for each in training.values():
            _compare(test, each, findings)


def _compare(test: Fingerprints, training: Fingerprints, findings: Findings) -> None:
    names = set(map(words, training))
    by_hash = {sha256: video for video, sha256 in training.items() if sha256}
    for video, sha256 in test.items():
        twin = by_hash.get(sha256 or "")
        # Two people in one video have labels of their own, and may be in different splits.
        is_copy = twin and recording_of(twin) != recording_of(video)
        if words(video) in names or is_copy:
            findings.add(_IN_BOTH, video)
