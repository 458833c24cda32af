"""The groups of videos that get a score of their own."""

from collections.abc import Sequence

from scorer.data.subjects import Subjects
from scorer.problems import Fault, listed

PARTITIONS = {
    "person_independent": "Person independent",
    "person_specific": "Person specific",
    "overall": "Overall",
}
NO_SUBJECTS = Fault(
    "bad_subjects",
    "A breakdown needs the subjects table",
    "Give a subjects.csv that has this column.",
)


def partitions_of(
    videos: Sequence[str], subjects: Subjects | None, breakdowns: Sequence[str] = ()
) -> dict[str, tuple[str, ...]]:
    """Groups the videos. A group of a breakdown is named COLUMN=VALUE."""
    if subjects is None:
        if breakdowns:
            raise NO_SUBJECTS.refusal(listed(breakdowns))
        return {"overall": tuple(videos)}
    partitions = subjects.partition(videos) | {"overall": tuple(videos)}
    for column in breakdowns:
        groups = subjects.breakdown(column, videos)
        for value, members in groups.items():
            partitions[f"{column}={value}"] = tuple(members)
    return partitions


def partition_title(name: str) -> str:
    """Gives the heading of a partition.

    >>> partition_title("overall"), partition_title("view=frontal")
    ('Overall', 'View: frontal')
    """
    column, _, value = name.partition("=")
    return PARTITIONS.get(name) or f"{column[:1].upper()}{column[1:]}: {value}"


def breakdown_of(name: str) -> str | None:
    """Gives the column of the subjects table that a partition comes from, if any."""
    return None if name in PARTITIONS else name.partition("=")[0]
