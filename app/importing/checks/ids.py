"""Finds test ids that tell their labels or subjects."""

from app.datasets.splits import LabelledVideos
from scorer import Fault, Findings, words

_TELLING_NAME = Fault(
    "telling_name",
    "Test videos are named after their label or subject, and participants see the names",
    "Rename the test videos, for example to test_001, as preparing a data set from clips does.",
)


def check_test_ids(split: LabelledVideos, findings: Findings) -> None:
    truth, subjects = split.truth, split.subjects
    ids = truth.manifest.videos
    secrets = [{video: truth.labels(video) for video in ids}] if truth.rules.unit == "video" else []
    # FERA 2011 keeps secret who is in a test video. Other corpora name every video after that.
    if truth.rules.secret_subjects and subjects and len(set(subjects.test.values())) < len(ids):
        secrets.append(subjects.test)
    for secret in secrets:
        telling = [video for video in ids if _holds(video, secret.get(video))]
        # One id that holds its label or subject may be chance. Most of them doing so is not.
        if len(telling) > len(ids) / 2:
            for video in telling:
                findings.add(_TELLING_NAME, video)


def _holds(name: str, secret: object) -> bool:
    return (
        isinstance(secret, str) and f" {' '.join(words(secret))} " in f" {' '.join(words(name))} "
    )
