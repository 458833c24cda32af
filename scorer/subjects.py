"""Who appears in which video, which decides the partitions."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from scorer.limits import LABEL_LIMITS
from scorer.names import Key, fera_id, id_in_cell, words
from scorer.problems import Fault, Findings, Unreadable, counted, quoted
from scorer.reading.files import Budget
from scorer.reading.sources import Source, open_source
from scorer.reading.text import Line, cells_of, content_lines

_FORM = "Write one row per video under the header video,subject,split; split is train or test."
NO_TABLE = Fault("bad_subjects", "The subjects table was not found", _FORM)
BAD_ROW = Fault("bad_subjects", "A row of the subjects table cannot be read", _FORM)
TWICE = Fault("duplicate_video", "The subjects table lists a video twice", "Keep one of the rows.")
UNLISTED = Fault(
    "missing_subject",
    "A labelled video is missing from the subjects table",
    "Add a row with its id, its subject and its split.",
)
SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"}
_HEADINGS = [
    re.compile(rf"(?:{names})s?(?:.?(?:id|name))?", re.I)
    for names in ("video|clip|file", "subject|actor|person", "split|set|partition")
]
# Bytes that are not UTF-8 arrive as escapes such as \xe9. What follows one may be the second half
# of a character, so it keeps its case, and A0 may be a word's last letter instead of a space.
_FOLDABLE = re.compile(r"((?:\\x..)+.?)|.")
_NO_BREAK_BYTE = re.compile(r"(?<!\\x..)\\xa0|\\xa0(?=\S)")


@dataclass(frozen=True)
class Subjects:
    """The subject of each video, by split."""

    train: dict[str, str] = field(default_factory=dict)
    test: dict[str, str] = field(default_factory=dict)

    def partition(self, videos: Sequence[str]) -> dict[str, tuple[str, ...]]:
        """Splits the videos to be scored by whether their subject was seen in training.

        A training video that is itself being scored, as in cross-validation, is not training.
        """
        train, test = _by_key(self.train), _by_key(self.test)
        findings, subject_of = Findings(), {}
        for video in videos:
            key = words(video)
            if key in test or key in train:
                subject_of[video] = test[key] if key in test else train.pop(key)
            else:
                findings.add(UNLISTED, video)
        findings.refuse_if_any()
        seen = set(train.values())
        return {
            "person_independent": tuple(v for v in videos if subject_of[v] not in seen),
            "person_specific": tuple(v for v in videos if subject_of[v] in seen),
        }


def _by_key(subjects: dict[str, str]) -> dict[Key, str]:
    return {words(video): _canonical(str(subject)) for video, subject in subjects.items()}


def _canonical(subject: str) -> str:
    """Returns what is left of a name without the differences that typing and saving make."""
    name = " ".join(_NO_BREAK_BYTE.sub(" ", unicodedata.normalize("NFC", subject)).split())
    if number := re.fullmatch(r"(\d+)(?:[.,]0+)?", name):  # a spreadsheet turns 01 into 1 or 1.0
        return number[1].lstrip("0")
    return _FOLDABLE.sub(lambda part: part[1] or part[0].casefold(), name)


def load_subjects(source: Source) -> Subjects:
    """Reads a table with the columns video, subject and split."""
    rows, columns, width = _find_columns(_read_lines(source))
    subjects, findings = Subjects(), Findings()
    listed: dict[Key, tuple[int, str, str]] = {}
    spellings: dict[str, str] = {}
    for number, cells in rows:
        video, subject, split = (cells[at] if at < len(cells) else "" for at in columns)
        video, split = id_in_cell(video), SPLITS.get(split.lower(), "")
        if not (words(video) and subject and split) or len(cells) > width:
            findings.add(BAD_ROW, None, quoted(",".join(cells)), number)
            continue
        subject = spellings.setdefault(_canonical(subject), subject)
        line, *earlier = listed.setdefault(words(video), (number, subject, split))
        if line == number:
            (subjects.train if split == "train" else subjects.test)[video] = subject
        elif earlier != [subject, split]:
            findings.add(TWICE, quoted(video)[1:-1], f"first on line {line}", number)
    findings.refuse_if_any()
    if not listed:
        raise NO_TABLE.refusal("there is a header but no row")
    return subjects


def _read_lines(source: Source) -> list[Line]:
    budget = Budget(LABEL_LIMITS, beside_media=True)
    with open_source(source, budget) as files:
        texts = [file for file in files if file.is_text]
        named = [e for e in texts if "subjects" in words(e.path.rpartition("/")[2])] or texts
        if len(named) != 1:
            raise NO_TABLE.refusal(f"{counted(len(named), 'file')} could be it")
        try:
            return list(content_lines(named[0], budget))
        except Unreadable as error:
            raise error.fault.refusal(error.detail) from error


def _find_columns(lines: list[Line]) -> tuple[list[tuple[int, list[str]]], list[int], int]:
    """The rows of data, the positions of video, subject and split, and the width."""
    for start, first in enumerate(lines):
        names = cells_of(first.text)
        found = [[at for at, n in enumerate(names) if name.fullmatch(n)] for name in _HEADINGS]
        is_header = all(found)
        if not is_header and not (len(names) == 3 and names[2].lower() in SPLITS):
            continue
        if not is_header:
            # A faulty first row must not pass for a title.
            body = [line for at, line in enumerate(lines) if at >= start or fera_id(line.text)]
            return _split(body, like=first), [0, 1, 2], 3
        rows = _split(lines[start + 1 :], like=first)
        if any(len(places) > 1 for places in found):
            raise NO_TABLE.refusal(f"the header on line {first.number} names one thing twice")
        # R leaves the row names without a heading.
        shift = all(len(cells) == len(names) + 1 for _, cells in rows)
        return rows, [places[0] + shift for places in found], len(names) + shift
    raise NO_TABLE.refusal("no line names the columns video, subject and split")


def _split(lines: list[Line], like: Line) -> list[tuple[int, list[str]]]:
    return [(number, cells_of(text, like.text)) for number, text in lines]
