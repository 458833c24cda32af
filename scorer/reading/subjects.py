"""Reads the videos' subjects from a file, a data frame or a dictionary."""

import io
import re
from collections.abc import Collection, Mapping
from itertools import product
from typing import Any

from scorer.data.split_names import split_named
from scorer.data.subjects import Subjects, subject_key
from scorer.names import Key, as_id, distinct_ids, fera_id, path_of, words
from scorer.problems import Fault, Findings, Refused, quoted
from scorer.reading.header.roles import role_of
from scorer.reading.sheets import Sheet, read_sheet
from scorer.reading.sources import Source, Upload

_FORM = "Write one row per video under the header video,subject,split; split is train, val or test."
NO_TABLE = Fault("bad_subjects", "The subjects table was not found", _FORM)
BAD_ROW = Fault("bad_subjects", "A row of the subjects table cannot be read", _FORM)
TWICE = Fault(
    "duplicate_video",
    "The subjects table lists a video twice",
    "Give each video one subject and one split. Where subjects share a clip's name, write its id as"
    " subject/clip.",
)
UNCLEAR_CASE = Fault(
    "bad_subjects",
    "It is in another encoding, so it is unclear whether two spellings are one person",
    "Save the subjects table as UTF-8 (in Excel: CSV UTF-8).",
)
_ROLES = ("video", "subject", "split")
_OLD_ENCODINGS = ("cp1250", "cp1251", "cp1252", "cp1253", "cp850", "cp866", "mac_roman")


def as_subjects(given: Any) -> Subjects:
    """Reads a subjects table from a file or a data frame, or a dictionary or series by video."""
    if isinstance(given, Subjects):
        return given
    if hasattr(given, "columns"):
        is_polars = hasattr(given, "write_csv")
        text = given.write_csv() if is_polars else given.to_csv(index=any(given.index.names))
        return load_subjects(Upload("subjects.csv", io.BytesIO(text.encode())))
    if isinstance(given, Mapping) or hasattr(given, "reset_index"):
        return Subjects(unsplit={as_id(video): str(subject) for video, subject in given.items()})
    return load_subjects(given)


def load_subjects(source: Source) -> Subjects:
    """Reads a table with the columns video and subject, and perhaps split and others."""
    sheet = _with_header(source)
    found = [sheet.columns(role) for role in _ROLES]
    if any(len(positions) > 1 for positions in found):
        raise NO_TABLE.refusal("two columns of its header mean the same")
    columns = [positions[0] for positions in found if positions]
    further = {at: name for at, name in enumerate(sheet.headings) if name and at not in columns}
    subjects, findings = Subjects(), Findings()
    first_rows: dict[Key, tuple[int, str, str]] = {}
    spellings: dict[str, str] = {}
    names = [spellings.setdefault(subject_key(c[columns[1]]), c[columns[1]]) for _, c in sheet.rows]
    paths = [path_of(cells[columns[0]]) for _, cells in sheet.rows]
    for (number, cells), path, subject, video in zip(
        sheet.rows, paths, names, distinct_ids(paths), strict=True
    ):
        split = split_named(cells[columns[2]]) if columns[2:] else "unsplit"
        split = split and split.partition("-")[0]  # Every test set is "test" here.
        if not (words(path[-1]) and subject and split) or len(cells) > len(sheet.headings):
            findings.add(BAD_ROW, None, quoted(",".join(cells).rstrip(",")), number)
            continue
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
    _refuse_unclear_case(spellings.values())
    return subjects


def _with_header(source: Source) -> Sheet:
    """Reads the table. Without a header, its columns are video, subject and split."""
    try:
        sheet = read_sheet(
            source, lambda cells: {"video", "subject"} <= set(map(role_of, cells)), name="subjects"
        )
    except Refused as refusal:
        if refusal.problems[0].code == "no_table":
            raise NO_TABLE.refusal("give one CSV file, named subjects.csv") from refusal
        raise
    if sheet.headings:
        return sheet
    rows = [(number, (cells + [""] * 3)[: max(3, len(cells))]) for number, cells in sheet.rows]
    start = next((at for at, (_, cells) in enumerate(rows) if split_named(cells[2])), None)
    if start is None:
        raise NO_TABLE.refusal("no line names the columns video and subject")
    # A faulty first row must not pass for a title.
    faulty = [row for row in rows[:start] if fera_id(row[1][0])]
    return Sheet(list(_ROLES), faulty + rows[start:])


def _refuse_unclear_case(names: Collection[str]) -> None:
    """Refuses names with bytes that are not UTF-8, if they may differ only in letter case."""
    seen: dict[tuple[str, str], str] = {}
    for encoding, name in product(_OLD_ENCODINGS, [name for name in names if "\\x" in name]):
        pieces = re.split(r"\\x([0-9a-f]{2})", subject_key(name))
        for at in range(1, len(pieces), 2):
            letter = bytes.fromhex(pieces[at]).decode(encoding, "surrogateescape")
            pieces[at] = letter.casefold()
        # A letter after such a byte keeps its case in the key, but may be a letter of its own.
        text = "".join(pieces)
        is_western = len(pieces) // 2 < len(re.findall("[A-Za-z]", text))
        other = seen.setdefault((encoding, text.casefold() if is_western else text), name)
        if other != name:
            raise UNCLEAR_CASE.refusal(f"{quoted(other)} and {quoted(name)}")
