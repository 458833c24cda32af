"""Groups a truth's videos by subject, from a table, a dictionary or a function."""

from collections.abc import Callable, Mapping
from typing import Any

from scorer.data.subjects import Subjects, subject_key
from scorer.data.truth import Truth
from scorer.reading.sources import Source
from scorer.reading.subjects import as_subjects

SubjectsOf = Source | Subjects | Mapping[str, Any] | Callable[[str], Any] | None


def videos_by_subject(truth: Truth, subjects: SubjectsOf = None) -> dict[str, list[str]]:
    """Groups the videos under each subject's name as it was first written."""
    videos = truth.manifest.videos
    table = _subjects_of(truth.subjects if subjects is None else subjects, videos)
    names: dict[str, str] = {}
    for name in map(str, table.by_video.values()):
        names.setdefault(subject_key(name), name)
    groups: dict[str, list[str]] = {}
    for video, subject in table.subject_of(videos).items():
        groups.setdefault(names[subject], []).append(video)
    return groups


def _subjects_of(given: SubjectsOf, videos: tuple[str, ...]) -> Subjects:
    if given is None:
        raise ValueError(
            "The videos' subjects are unknown. Pass subjects= with a subjects.csv, a dictionary"
            " by video, or a function of a video's id."
        )
    if callable(given):
        given = {video: given(video) for video in videos}
    return as_subjects(given)
