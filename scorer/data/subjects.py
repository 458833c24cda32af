"""Who appears in which video, which decides the partitions and breakdowns."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from scorer.names import words
from scorer.problems import Fault, Findings, listed, quoted, with_misencoded

UNLISTED = Fault(
    "missing_subject",
    "A labelled video is missing from the subjects table",
    "Add a row to the subjects table for each labelled video, with its subject and split.",
)
# Bytes that are not UTF-8 arrive as escapes such as \xe9. The byte after one may be the second half
# of a character, so its case is kept. Likewise, \xa0 may be a word's last letter and not a space.
_FOLDABLE = re.compile(r"((?:\\x..)+.?)|[^\\]+")
_NO_BREAK_BYTE = re.compile(r"(?<!\\x..)\\xa0|\\xa0(?=\S)")


@dataclass(frozen=True)
class Subjects:
    """The subject of each video, by split. `unsplit` holds those of a table without splits.

    `columns` holds the table's further columns, each as its value for every video.
    """

    train: dict[str, str] = field(default_factory=dict)
    test: dict[str, str] = field(default_factory=dict)
    val: dict[str, str] = field(default_factory=dict)
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    unsplit: dict[str, str] = field(default_factory=dict)

    @property
    def by_video(self) -> dict[str, str]:
        """The subject of every video, whatever its split."""
        return self.unsplit | self.train | self.val | self.test

    def subject_of(self, videos: Sequence[str]) -> dict[str, str]:
        """Returns a name for each video's subject that is equal for one person."""
        return {video: subject_key(name) for video, name in self.names_of(videos).items()}

    def names_of(self, videos: Sequence[str]) -> dict[str, str]:
        """Returns each video's subject as the table spells it."""
        return _look_up(self.by_video, videos, UNLISTED)

    def partition(self, videos: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Splits the videos to be scored by whether their subject was seen in training.

        A training video that is itself being scored, as in cross-validation, is not training.
        Validation videos come with their labels, so they count as training for the test set.
        """
        subject_of = self.subject_of(videos)
        if self.unsplit:
            return {}
        scored = set(map(words, videos)) - set(map(words, self.test))
        known = self.train if scored else self.train | self.val
        seen = {
            subject_key(str(name)) for video, name in known.items() if words(video) not in scored
        }
        return {
            "person_independent": tuple(v for v in videos if subject_of[v] not in seen),
            "person_specific": tuple(v for v in videos if subject_of[v] in seen),
        }

    def breakdown(self, column: str, videos: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Groups the videos by their value in a further column, such as view or culture."""
        named = [cells for name, cells in self.columns.items() if words(name) == words(column)]
        if not named:
            there_are = listed(list(map(quoted, self.columns)), 20) or "none"
            remedy = f"Break the scores down by a column that the subjects table has: {there_are}."
            fault = Fault("bad_subjects", "The subjects table lacks a column", remedy)
            raise fault.refusal(quoted(column))
        cause = f"The column {quoted(column)} of the subjects table is empty for a video"
        values = _look_up(
            named[0], videos, Fault("bad_subjects", cause, "Fill in the subjects table.")
        )
        spellings: dict[str, str] = {}
        groups: dict[str, list[str]] = {}
        for video, value in values.items():
            groups.setdefault(spellings.setdefault(subject_key(value), value), []).append(video)
        # By length first, so that view 10 comes after view 9.
        order = sorted(groups, key=lambda value: (len(value) if value.isdecimal() else 99, value))
        return {value: tuple(groups[value]) for value in order}


def _look_up(cells: dict[str, str], videos: Sequence[str], if_absent: Fault) -> dict[str, str]:
    by_key = {words(video): str(cell) for video, cell in cells.items()}
    findings, found = Findings(), {}
    for video in videos:
        found[video] = by_key.get(words(video), "")
        if not found[video]:
            findings.add(if_absent, video, "" if findings else with_misencoded("", cells))
    findings.refuse_if_any()
    return found


def subject_key(subject: str) -> str:
    """Normalises a name, so that letter case, spacing and the form of a number do not matter."""
    name = " ".join(_NO_BREAK_BYTE.sub(" ", unicodedata.normalize("NFC", subject)).split())
    if number := re.fullmatch(r"(\d+)(?:[.,]0+)?", name):  # a spreadsheet turns 01 into 1 or 1.0
        return number[1].lstrip("0") or "0"
    return _FOLDABLE.sub(lambda part: part[1] or part[0].casefold(), name)
