"""Finds test data inside a split whose labels participants get."""

from app.datasets.splits import LabelledVideos
from scorer import Fault, Findings, words

_WRONG_SPLIT = Fault(
    "wrong_split",
    "A video among the training data is a test video by its name or by the subjects table",
    "Move it to the test folder, or correct the name or the table.",
)


def check_open_split(split: LabelledVideos, findings: Findings) -> None:
    tested = set(map(words, split.subjects.test)) if split.subjects else set()
    for video in split.truth.manifest.videos:
        if words(video)[0] == "test" or words(video) in tested:
            findings.add(_WRONG_SPLIT, video)
