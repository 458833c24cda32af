"""Reads an organiser's sheet of clips, with a file, a subject and a label in each row."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import scorer
from app.core.errors import Invalid
from scorer import Fault, Findings, role_of, words

USUAL_LABELS = ("emotion", "emotions", "label", "labels", "expression", "expressions", "class")
_BLANK = Fault(
    "bad_row", "A row lacks its file, subject or label", "Complete each row of the sheet."
)
_TOO_LONG = Fault(
    "bad_row", "A row has more cells than the header", "Quote the sheet's cells that hold commas."
)


@dataclass(frozen=True)
class Row:
    line: int
    # One cell, or one for each of the rules' `id_columns`.
    names: tuple[str, ...]
    subject: str
    # One cell, or one for each target. They are empty for a decoy.
    labels: tuple[str, ...]
    others: tuple[str, ...]


@dataclass(frozen=True)
class ClipSheet:
    # The label's heading, in lower case and with spaces between its words.
    heading: str
    rows: list[Row]


def read_clip_sheet(path: Path, rules: scorer.Rules | None = None, label: str = "") -> ClipSheet:
    """Reads the rows, with one spelling for each subject. Under `rules`, subjects are optional."""
    sheet = scorer.read_sheet(path, lambda cells: not _lacking(cells, rules))
    headings = _headings(sheet, rules)
    names = _name_columns(headings, rules)
    subject = _column(headings, "subject", "subject")
    labels = _label_columns(headings, rules, label, taken={*names, *subject})
    others = [at for at in range(len(headings)) if at not in (*subject, *labels)]
    findings, rows = Findings(), []
    spellings: dict[str, str] = {}
    for line, given in sheet.rows:
        cells = [cell.strip() for cell in given] + [""] * len(headings)
        is_decoy = rules and rules.decoys and not any(cells[at] for at in labels)
        needed = names if is_decoy else (*names, *subject, *labels)
        if any(cells[len(headings) :]):
            findings.add(_TOO_LONG, None, f"line {line}")
        elif not all(cells[at] for at in needed):
            findings.add(_BLANK, None, f"line {line}")
        scorer.require_utf8(cells[at] for at in labels)
        person = cells[subject[0]] if subject else ""
        row = Row(
            line,
            names=tuple(cells[at] for at in names),
            subject=spellings.setdefault(scorer.subject_key(person), person),
            labels=tuple(_as_label(cells[at]) for at in labels),
            others=tuple(cells[at] for at in others),
        )
        rows.append(row)
    findings.refuse_if_any()
    if not rows:
        raise Invalid("The sheet has a header but no rows.")
    return ClipSheet(_plain(headings[labels[0]]), rows)


def _plain(heading: str) -> str:
    return " ".join(words(heading))


def _as_label(cell: str) -> str:
    return " ".join(
        unicodedata.normalize("NFKC", cell).replace("\N{MINUS SIGN}", "-").lower().split()
    )


def _named(headings: Sequence[str], names: Sequence[str]) -> list[int]:
    """Gives the position of each name, or nothing unless every one stands exactly once."""
    keys = list(map(words, headings))
    is_clear = all(keys.count(words(name)) == 1 for name in names)
    return [keys.index(words(name)) for name in names] if is_clear else []


def _said_to_be_labels(headings: Sequence[str], rules: scorer.Rules) -> list[int]:
    if not rules.has_subtasks:
        return _named(headings, [rules.label_column] if rules.label_column else rules.targets)
    found = [
        _said_to_be_labels(headings, subtask) or _named(headings, subtask.targets or [name])
        for name, subtask in rules.by_subtask.items()
    ]
    return [at for own in found for at in own] if all(found) else []


def _lacking(cells: Sequence[str], rules: scorer.Rules | None) -> list[str]:
    """Lists the columns that a line lacks to be the header."""
    roles = set(map(role_of, cells))
    has = {"the file": bool("video" in roles or (rules and _named(cells, rules.id_columns)))}
    if rules:
        has["the label"] = bool(_said_to_be_labels(cells, rules) or roles & {"subject", "label"})
    else:
        has["the subject"] = "subject" in roles
    return [column for column, found in has.items() if not found]


def _headings(sheet: scorer.Sheet, rules: scorer.Rules | None) -> list[str]:
    given = list(rules.file_columns) if rules else []
    if sheet.rows and len(sheet.headings) < len(sheet.rows[0][1]) == len(given):
        return given
    if not sheet.headings:
        raise _no_header(sheet.rows[0][1] if sheet.rows else [], rules)
    return sheet.headings


def _no_header(first_line: Sequence[str], rules: scorer.Rules | None) -> Invalid:
    """Makes the refusal of a sheet without a header, which says what its first line lacks."""
    scorer.require_utf8(first_line)
    ids = ", ".join(rules.id_columns if rules else ()) or "file"
    lacking = " or ".join(_lacking(first_line, rules)) or "the label"
    found = scorer.listed([cell[:40] for cell in first_line], 10) or "nothing"
    return Invalid(
        f"The sheet has no column for {lacking}. Its first line has: {found}. "
        f"It needs a header with the columns {ids}, subject and the label."
    )


def _column(headings: Sequence[str], role: str, usual: str) -> list[int]:
    """Gives the position of the one column with this role, if there is any."""
    found = _named(headings, [usual]) or scorer.Sheet(list(headings), []).columns(role)
    if found[1:]:
        raise Invalid(
            f"Several columns of the sheet could be the {usual}. Call just one “{usual}”."
        )
    return found


def _name_columns(headings: Sequence[str], rules: scorer.Rules | None) -> list[int]:
    ids = _named(headings, rules.id_columns) if rules else []
    found = _named(headings, ["file"]) or ids or _column(headings, "video", "file")
    if not found:
        raise Invalid("The sheet has no column for the file.")
    return found


def _label_columns(
    headings: Sequence[str], rules: scorer.Rules | None, wanted: str, taken: set[int]
) -> list[int]:
    others = [
        at for at, name in enumerate(headings) if at not in taken and role_of(name) != "index"
    ]
    if rules and rules.width > 1:
        if not (found := _named(headings, rules.targets) or _said_to_be_labels(headings, rules)):
            scorer.require_utf8(headings)
            unclear = [name for name in rules.targets if not _named(headings, [name])]
            raise Invalid(f"The sheet needs exactly one column for each of: {', '.join(unclear)}.")
        return found
    if not others:
        raise Invalid("The sheet has no column for the label.")
    said = _said_to_be_labels(headings, rules) if rules else []
    if wanted:
        found = [at for at in others if words(headings[at]) == words(wanted)]
    else:
        found = said or [at for at in others if _plain(headings[at]) in USUAL_LABELS] or others
    scorer.require_utf8(headings[at] for at in found or others)
    if len(found) != 1:
        names = ", ".join(_plain(headings[at]) for at in others)
        raise Invalid(f"Say which one column of the sheet is the label. It has: {names}.", "label")
    return found
