"""The column `part` of a subjects table, which makes each test video public or private."""

import scorer
from scorer import Fault, Findings, words

_REMEDY = "Write public or private for every test video, or leave the column empty for all."
_UNCLEAR = Fault("bad_subjects", "The column part names neither part for a test video", _REMEDY)
_ONE_PART = Fault(
    "bad_subjects",
    "The column part puts a whole test set into one part",
    "Give each part some of its videos, or leave the column empty for this set.",
)


def part_column(subjects: scorer.Subjects) -> str | None:
    """Finds the column. A column `part` with no value like public or private is not meant."""
    for name, cells in subjects.columns.items():
        says_so = (cell.strip().lower().startswith(("pub", "priv")) for cell in cells.values())
        if words(name) == ("part",) and any(says_so):
            return name
    return None


def private_videos(subjects: scorer.Subjects | None, videos: tuple[str, ...]) -> list[str]:
    """Lists a test set's private videos, or none if the table does not divide this set."""
    if not subjects or not (column := part_column(subjects)):
        return []
    cells = {words(video): cell.strip().lower() for video, cell in subjects.columns[column].items()}
    parts = {video: cells.get(words(video), "") for video in videos}
    if not any(parts.values()):
        return []
    findings = Findings()
    for video, part in parts.items():
        if part not in ("public", "private"):
            findings.add(_UNCLEAR, video, f"it says “{part[:40]}”" if part else "it is empty")
    findings.refuse_if_any()
    if len(set(parts.values())) == 1:
        raise _ONE_PART.refusal(parts[videos[0]])
    return sorted(video for video, part in parts.items() if part == "private")
