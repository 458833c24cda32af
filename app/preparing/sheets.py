"""Reads an organiser's sheet of clips, with a file, a subject and a label in each row."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import scorer
from app.core.errors import Invalid
from scorer import Fault, Findings, words

_FILE = re.compile(r"(file|video|clip|image|audio|path)s?( ?(name|id|path))?")
_SUBJECT = re.compile(r"(subject|actor|person|speaker|participant)s?( ?(name|id))?")
_LABEL = re.compile(r"(label|emotion|expression|class)s?")
_BLANK = Fault(
    "bad_row", "A row of the sheet lacks its file, subject or label", "Fill it in or delete it."
)
_TOO_LONG = Fault(
    "bad_row", "A row of the sheet has more cells than the header", "Quote cells that hold commas."
)
_NO_FILE = Fault(
    "missing_video_file",
    "A row names no file among the clips",
    "Correct the name, or delete the row.",
)
_AMBIGUOUS = Fault(
    "two_video_files", "Several clips have the name in a row", "Give the folder with the name."
)
_TWICE = Fault("duplicate_video", "The sheet lists a clip twice", "Keep one of the rows.")


@dataclass(frozen=True)
class Clip:
    path: Path
    subject: str
    label: str


def read_sheet(sheet: Path, files: Sequence[Path], label: str = "") -> tuple[str, list[Clip]]:
    """Returns the heading of the label's column, and the clips with one spelling for each name."""
    rows = scorer.read_rows(sheet)
    start, headings = _header(rows)
    file, subject = _column(headings, _FILE, "file"), _column(headings, _SUBJECT, "subject")
    columns = [file, subject, _label_column(headings, label, {file, subject})]
    by_name, findings = _by_name(files), Findings()
    clips: dict[Path, Clip] = {}
    spellings: dict[str, str] = {}
    for line, cells in rows[start + 1 :]:
        name, person, value = (cells[at].strip() if at < len(cells) else "" for at in columns)
        found = by_name.get(_key(name), [])
        if any(cells[len(headings) :]):
            findings.add(_TOO_LONG, None, f"line {line}")
        elif not (name and person and value):
            findings.add(_BLANK, None, f"line {line}")
        elif len(found) != 1:
            findings.add(_AMBIGUOUS if found else _NO_FILE, None, f"line {line} ({name[:80]!r})")
        elif found[0] in clips:
            findings.add(_TWICE, None, f"line {line} ({name[:80]!r})")
        else:
            person = spellings.setdefault(scorer.subject_key(person), person)
            clips[found[0]] = Clip(found[0], person, _as_label(value))
    findings.refuse_if_any()
    if not clips:
        raise Invalid("The sheet has a header but no rows.")
    return headings[columns[2]], sorted(clips.values(), key=lambda clip: clip.path.parts)


def _plain(heading: str) -> str:
    return " ".join(words(heading))


def _header(rows: Sequence[tuple[int, Sequence[str]]]) -> tuple[int, list[str]]:
    """Finds the first row that names the file and subject columns. A title may come before it."""
    for start, (_, cells) in enumerate(rows):
        headings = list(map(_plain, cells))
        if all(any(map(name.fullmatch, headings)) for name in (_FILE, _SUBJECT)):
            return start, headings
    raise Invalid("The sheet needs a header that names the columns file, subject and the label.")


def _column(headings: Sequence[str], name: re.Pattern[str], usual: str) -> int:
    found = [at for at, heading in enumerate(headings) if name.fullmatch(heading)]
    if len(found) > 1:
        found = [at for at in found if headings[at] == usual]
    if len(found) != 1:
        raise Invalid(
            f"Several columns of the sheet could be the {usual}. Call just one “{usual}”."
        )
    return found[0]


def _label_column(headings: Sequence[str], wanted: str, taken: set[int]) -> int:
    others = [at for at, heading in enumerate(headings) if heading and at not in taken]
    if wanted:
        found = [at for at in others if headings[at] == _plain(wanted)]
    else:
        found = [at for at in others if _LABEL.fullmatch(headings[at])] or others
    if not others:
        raise Invalid("The sheet has no column for the label.")
    if len(found) != 1:
        names = ", ".join(headings[at] for at in others)
        raise Invalid(f"Say which one column of the sheet is the label. It has: {names}.", "label")
    return found[0]


def _key(name: str) -> str:
    # macOS stores an accent in a file's name apart from its letter.
    return unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./").casefold()


def _as_label(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).lower().split())


def _by_name(files: Sequence[Path]) -> dict[str, list[Path]]:
    """Lists files under each name that a row may give: with or without ending and folders."""
    found = defaultdict(list)
    for path in files:
        for parts in (path.parts, path.with_suffix("").parts):
            for start in range(1, len(parts)):
                found[_key("/".join(parts[start:]))].append(path)
    return found
