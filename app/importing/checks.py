"""The mistakes in a split that would leak labels or misalign them."""

from collections.abc import Mapping
from pathlib import Path

import scorer
from app.datasets.media.finding import recording_of
from app.datasets.splits import LabelledVideos
from scorer import Fault, Findings, words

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
_NOTHING_TO_SCORE = Fault(
    "all_zero", "No scored label is active or annotated anywhere", "Upload the real labels."
)
_TELLING_NAME = Fault(
    "telling_name",
    "Test videos are named after their label or subject, and participants see the names",
    "Rename them, for example to test_001. Preparing a data set from clips does that for you.",
)
_ROW_COUNT = Fault(
    "frame_count", "Label rows and decoded frames differ", "Give one row for each frame."
)


def check_training_ids(split: LabelledVideos, findings: Findings) -> None:
    tested = set(map(words, split.subjects.test)) if split.subjects else set()
    for video in split.truth.manifest.videos:
        if words(video)[0] == "test" or words(video) in tested:
            findings.add(_WRONG_SPLIT, video)


def check_test_labels(split: LabelledVideos, findings: Findings) -> None:
    truth, subjects = split.truth, split.subjects
    ids = truth.manifest.videos
    if not truth.positive.any():
        findings.add(_NOTHING_TO_SCORE, None)
    secrets = [{video: truth.labels(video) for video in ids}] if truth.rules.unit == "video" else []
    # FERA 2011 keeps secret who is in a test video. Other corpora name every video after that.
    if truth.rules.is_fera and subjects and len(set(subjects.test.values())) < len(ids):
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


def check_apart(test: Fingerprints, training: Fingerprints, findings: Findings) -> None:
    """Finds test videos among the training data, by their names or their bytes."""
    names = set(map(words, training))
    by_hash = {sha256: video for video, sha256 in training.items() if sha256}
    for video, sha256 in test.items():
        twin = by_hash.get(sha256 or "")
        # Two people in one video have labels of their own, and may be in different splits.
        is_copy = twin and recording_of(twin) != recording_of(video)
        if words(video) in names or is_copy:
            findings.add(_IN_BOTH, video)


def compare_frames(split: LabelledVideos, findings: Findings) -> None:
    """Notes the videos whose label rows do not fit their decoded frames.

    FERA's files have no other way to name a frame than by its row, so there that is a fault.
    """
    manifest, media = split.truth.manifest, split.media
    if manifest.rules.unit != "frame" or manifest.rules.frame_seconds:
        return
    for video, files in media.files.items():
        for path in files.values():
            if scorer.is_video_file(path.name) and media.lengths[path]:
                split.frames_checked = True
                if counts := _miscount(manifest, video, media.lengths[path]):
                    split.miscounts[video] = counts
                    if manifest.rules.is_fera:
                        hint = _hint(path, media.lengths[path], manifest.frame_counts[video])
                        findings.add(_ROW_COUNT, video, f"{counts}. {hint}".strip(". "))


def _miscount(manifest: scorer.Manifest, video: str, decoded: int) -> str:
    """Gives both counts if they do not fit. A coded stretch only has to lie within the video."""
    rows = manifest.frame_counts[video]
    last = int(manifest.frame_numbers[manifest.spans[video].stop - 1])
    if last == rows:
        return f"{rows} rows, {decoded} frames" if rows != decoded else ""
    return f"rows up to frame {last}, {decoded} frames" if last > decoded else ""


def _hint(path: Path, decoded: int, rows: int) -> str:
    from baseline.video import miscount_hint

    return miscount_hint(path, decoded, rows)
