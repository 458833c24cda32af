"""Who appears in which video, which decides the partitions and breakdowns."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from scorer.limits import MOST_VIDEOS
from scorer.names import Key, fera_id, id_in_cell, words
from scorer.problems import Fault, Findings, listed, quoted
from scorer.reading.sheets import sheet_lines
from scorer.reading.sources import Source
from scorer.reading.text import Line, cells_of, separator_of

_FORM = "Write one row per video under the header video,subject,split; split is train, val or test."
NO_TABLE = Fault("bad_subjects", "The subjects table was not found", _FORM)
BAD_ROW = Fault("bad_subjects", "A row of the subjects table cannot be read", _FORM)
TWICE = Fault("duplicate_video", "The subjects table lists a video twice", "Keep one of the rows.")
UNLISTED = Fault(
    "missing_subject",
    "A labelled video is missing from the subjects table",
    "Add a row with its id, its subject and its split.",
)
SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "devel", "development"), "val"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_HEADINGS = [
    re.compile(rf"(?:{names})s?(?:.?(?:id|name))?", re.I)
    for names in ("video|clip|file", "subject|actor|person", "split|set|partition")
]
# Bytes that are not UTF-8 arrive as escapes such as \xe9. What follows one may be the second half
# of a character, so it keeps its case, and A0 may be a word's last letter instead of a space.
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
        subjects = _look_up(self.by_video, videos, UNLISTED)
        return {video: subject_key(subject) for video, subject in subjects.items()}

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
            remedy = f"Add it, or name another. Its further columns are: {there_are}."
            fault = Fault("bad_subjects", "The subjects table lacks a column", remedy)
            raise fault.refusal(quoted(column))
        cause = f"The column {quoted(column)} of the subjects table is empty for a video"
        values = _look_up(named[0], videos, Fault("bad_subjects", cause, "Fill it in."))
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
            findings.add(if_absent, video)
    findings.refuse_if_any()
    return found


def subject_key(subject: str) -> str:
    """Returns what is left of a name without the differences that typing and saving make."""
    name = " ".join(_NO_BREAK_BYTE.sub(" ", unicodedata.normalize("NFC", subject)).split())
    if number := re.fullmatch(r"(\d+)(?:[.,]0+)?", name):  # a spreadsheet turns 01 into 1 or 1.0
        return number[1].lstrip("0") or "0"
    return _FOLDABLE.sub(lambda part: part[1] or part[0].casefold(), name)


def load_subjects(source: Source) -> Subjects:
    """Reads a table with the columns video and subject, and perhaps split and others."""
    lines = sheet_lines(source, "subjects", NO_TABLE, most=3 * MOST_VIDEOS)
    rows, names, columns = _find_columns(lines)
    further = {at: name for at, name in enumerate(names) if name and at not in columns}
    subjects, findings = Subjects(), Findings()
    first_rows: dict[Key, tuple[int, str, str]] = {}
    spellings: dict[str, str] = {}
    for number, given in rows:
        cells = given + [""] * (len(names) - len(given))
        video, subject = id_in_cell(cells[columns[0]]), cells[columns[1]]
        split = SPLITS.get(cells[columns[2]].lower(), "") if columns[2:] else "unsplit"
        if not (words(video) and subject and split) or len(cells) > len(names):
            findings.add(BAD_ROW, None, quoted(",".join(given)), number)
            continue
        subject = spellings.setdefault(subject_key(subject), subject)
        line, *earlier = first_rows.setdefault(words(video), (number, subject, split))
        if line == number:
            getattr(subjects, split)[video] = subject
            for at, name in further.items():
                subjects.columns.setdefault(name, {})[video] = cells[at]
        elif earlier != [subject, split]:
            findings.add(TWICE, quoted(video)[1:-1], f"first on line {line}", number)
    findings.refuse_if_any()
    if not first_rows:
        raise NO_TABLE.refusal("there is a header but no row")
    return subjects


def _find_columns(lines: list[Line]) -> tuple[list[tuple[int, list[str]]], list[str], list[int]]:
    """Returns the rows of data, the headings, and the positions of video, subject and any split."""
    for start, first in enumerate(lines):
        names = cells_of(first.text)
        found = [[at for at, n in enumerate(names) if name.fullmatch(n)] for name in _HEADINGS]
        is_header = all(found[:2]) and (found[2] or len(names) == 2 or not _is_title(first))
        if not is_header and not (len(names) == 3 and names[2].lower() in SPLITS):
            continue
        if not is_header:
            # A faulty first row must not pass for a title.
            body = [line for at, line in enumerate(lines) if at >= start or fera_id(line.text)]
            return _split(body, like=first), ["video", "subject", "split"], [0, 1, 2]
        rows = _split(lines[start + 1 :], like=first)
        if any(len(places) > 1 for places in found):
            raise NO_TABLE.refusal(f"the header on line {first.number} names one thing twice")
        columns = [places[0] for places in found if places]
        if all(len(cells) == len(names) + 1 for _, cells in rows):  # R's unheaded row names
            return rows, ["", *names], [at + 1 for at in columns]
        return rows, names, columns
    raise NO_TABLE.refusal("no line names the columns video and subject")


def _is_title(line: Line) -> bool:
    return separator_of(line.text) is None


def _split(lines: list[Line], like: Line) -> list[tuple[int, list[str]]]:
    return [(number, cells_of(text, like.text)) for number, text in lines]
