"""Reads one track of a data set folder and lists all that is wrong with it. It stores nothing."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import scorer
from app.challenges.models import MAIN_TEST_SET, Track
from app.core.site import Db
from app.datasets.splits import LabelledVideos
from app.datasets.stored import stored_test_sets, stored_training_set
from app.datasets.videos import find_videos
from app.labels.versions import stored_subjects
from scorer.names import words
from scorer.problems import Fault, Findings

Fingerprints = Mapping[str, str | None]

_IN_BOTH = Fault(
    "test_video_in_training",
    "A test video is also among the training data, so its labels would be published",
    "Remove it from one of the two.",
)
_WRONG_SPLIT = Fault(
    "wrong_split",
    "A video among the training data is a test video by its name or by the subjects table",
    "Move it to the test folder, or correct the name or the table.",
)
_UNKNOWN_SPLIT = Fault(
    "unknown_split",
    "This folder's name is not that of a split",
    "Call it train, test or, for a further test set, test-NAME.",
)
_ALL_ZERO = Fault("all_zero", "No scored AU is active in any frame", "Upload the real labels.")
_TELLING_NAME = Fault(
    "telling_name",
    "Test videos are named after their emotion or subject, and participants see the names",
    "Rename them, for example to test_001.",
)


@dataclass
class Inspection:
    kind: str
    training: LabelledVideos | None = None
    test_sets: dict[str, LabelledVideos] = field(default_factory=dict)
    problems: list[scorer.Problem] = field(default_factory=list)

    @contextmanager
    def noting(self, place: str) -> Iterator[Findings]:
        findings = Findings()
        try:
            yield findings
            findings.refuse_if_any()
        except scorer.Refused as refusal:
            self.problems += [
                replace(problem, message=f"{self.kind}/{place}: {problem.message}")
                for problem in refusal.problems
            ]


def folder_of_test_set(test_set: str) -> str:
    return "test" if test_set == MAIN_TEST_SET else f"test-{test_set}"


def inspect_track(
    db: Db, track: Track | None, protocol: scorer.Protocol, folder: Path
) -> Inspection:
    """`track` is the stored track, if there is one, whose data this must fit."""
    inspection, subjects = Inspection(protocol.track), None
    children = {path.name.lower(): path for path in sorted(folder.iterdir())}
    stored = {each.name: each for each in stored_test_sets(db, track)}
    if tables := [path for path in children.values() if path.stem.lower() == "subjects"]:
        with inspection.noting(tables[0].name):
            subjects = scorer.load_subjects(tables[0])
    if "train" in children:
        with inspection.noting("train") as findings:
            truth = scorer.load_truth(protocol, children["train"])
            videos = find_videos(children["train"], truth.manifest, findings)
            inspection.training = LabelledVideos(truth, videos, subjects)
            named_test = [video for video in videos.hashes if words(video)[0] == "test"]
            listed_test = dict.fromkeys(subjects.test if subjects else ())
            for video in _shared(videos.hashes, listed_test) + named_test:
                findings.add(_WRONG_SPLIT, video)
    for name, path in children.items():
        if path.is_dir() and (name == "test" or name.startswith("test-")):
            test_set = name.removeprefix("test").removeprefix("-") or MAIN_TEST_SET
            known = subjects or stored_subjects(db, stored.get(test_set))
            with inspection.noting(name) as findings:
                inspection.test_sets[test_set] = _read_test_set(protocol, path, known, findings)
        elif path.is_dir() and name != "train" and name.startswith(("test", "train")):
            with inspection.noting(name) as findings:
                findings.add(_UNKNOWN_SPLIT, None)
    with inspection.noting("test") as findings:
        _check_apart(db, track, inspection, findings)
    return inspection


def _read_test_set(
    protocol: scorer.Protocol, folder: Path, subjects: scorer.Subjects | None, findings: Findings
) -> LabelledVideos:
    truth = scorer.load_truth(protocol, folder, subjects)
    ids = truth.manifest.videos
    if not truth.positive.any():
        findings.add(_ALL_ZERO, None)
    # One id that holds its emotion or subject may be chance. Most of them doing so is not.
    secrets = [{video: truth.labels(video) for video in ids}] if protocol.track == "emotion" else []
    if subjects and len(set(subjects.test.values())) < len(ids):
        secrets.append(dict(subjects.test))
    for secret in secrets:
        telling = [video for video in ids if _holds(video, secret.get(video, ""))]
        for video in telling if len(telling) > len(ids) / 2 else ():
            findings.add(_TELLING_NAME, video)
    return LabelledVideos(truth, find_videos(folder, truth.manifest, findings), subjects)


def _holds(name: str, secret: str) -> bool:
    return bool(secret) and f" {' '.join(words(secret))} " in f" {' '.join(words(name))} "


def _check_apart(db: Db, track: Track | None, found: Inspection, findings: Findings) -> None:
    stored = stored_training_set(db, track)
    training = found.training.videos.hashes if found.training else stored.videos if stored else {}
    tests: list[Fingerprints] = [split.videos.hashes for split in found.test_sets.values()]
    for test in tests + [each.videos for each in stored_test_sets(db, track)]:
        for video in _shared(test, training):
            findings.add(_IN_BOTH, video)


def _shared(these: Fingerprints, those: Fingerprints) -> list[str]:
    names, hashes = set(map(words, those)), set(filter(None, those.values()))
    return [video for video, sha256 in these.items() if words(video) in names or sha256 in hashes]
