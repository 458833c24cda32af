"""Finds the clip that each row of a sheet means."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import scorer
from app.preparing.labels import Label, label_of
from app.preparing.sheets import Row
from scorer import Fault, Findings, words

Key = tuple[str, ...]

_NO_FILE = Fault(
    "missing_video_file",
    "A row names no file among the clips",
    "Correct the names in the sheet, or delete those rows.",
)
_AMBIGUOUS = Fault(
    "two_video_files",
    "Several clips have the name in a row",
    "Give each clip's folder with its name, or in a column of its own.",
)
_TWICE = Fault("duplicate_video", "The sheet lists a clip twice", "Keep one row for each file.")
_OTHER_PERSON = Fault(
    "missing_video_file",
    "A row's only clip lies in another subject's folder",
    "Correct the subject, or add the missing clip.",
)


@dataclass(frozen=True)
class Clip:
    # Within the folder of clips.
    path: Path
    subject: str
    # Empty for a decoy.
    label: Label
    # The row's other cells and the parts of the file's name, such as the sentence that is spoken.
    conditions: tuple[str, ...] = ()


def loose_key(name: str) -> Key:
    """Gives a name's words, without the leading zeros that a spreadsheet drops."""
    return tuple(word.lstrip("0") or "0" for word in words(unicodedata.normalize("NFC", name)))


def find_clips(
    rows: Sequence[Row], folder: Path, media: Iterable[Path], rules: scorer.Rules
) -> list[Clip]:
    """Gives the clips in the order of their paths, which are relative to `folder`."""
    by_name, findings = _by_name(folder, media), Findings()
    found: dict[Path, Row] = {}
    for row in rows:
        paths = _best(next(filter(None, map(by_name.get, _keys(row))), []), row)
        if len(paths) != 1:
            findings.add(_AMBIGUOUS if paths else _NO_FILE, None, _place(row))
        elif found.setdefault(paths[0], row) != row:
            findings.add(_TWICE, None, _place(row))
    _check_subjects_folders(found, findings)
    findings.refuse_if_any()
    return [
        Clip(path, row.subject, label_of(rules, row.labels) or "", (*row.others, *words(path.stem)))
        for path, row in sorted(found.items(), key=lambda pair: pair[0].parts)
    ]


def _place(row: Row) -> str:
    return f"line {row.line} ({' '.join(row.names)[:80]!r})"


def _exact_key(name: str) -> Key:
    # macOS stores an accent in a file's name apart from its letter.
    return ("=", unicodedata.normalize("NFC", name).removeprefix("./").casefold())


def _by_name(folder: Path, media: Iterable[Path]) -> dict[Key, list[Path]]:
    """Lists files under each name that a row may give: with or without ending and folders."""
    found: defaultdict[Key, dict[Path, None]] = defaultdict(dict)
    for path in media:
        whole = folder.absolute() / path
        for parts in (whole.parts, whole.with_suffix("").parts):
            for name in ("/".join(parts[start:]) for start in range(1, len(parts))):
                found[_exact_key(name)][path] = found[loose_key(name)][path] = None
        found["#", *filter(str.isdecimal, loose_key(path.stem))][path] = None
    return {key: list(paths) for key, paths in found.items()}


def _keys(row: Row) -> list[Key]:
    """Lists what a row's file may be called, the most literal first."""
    name = "/".join(row.names).replace("\\", "/")
    keys = [_exact_key(name), loose_key(name)]
    if PurePosixPath(name).suffix.lower() in (".csv", ".npy", ".npz", ".txt"):
        keys.append(loose_key(name.rpartition(".")[0]))
    if row.names[1:] and all(map(str.isdecimal, row.names)):  # 3 and 7 for dia3_utt7.mp4
        keys.append(("#", *loose_key(name)))
    return keys


def _best(paths: Sequence[Path], row: Row) -> list[Path]:
    """Tells clips of one name apart by the subject's folder, then by those of the other cells."""
    cells = set(map(loose_key, (*row.others, *row.labels)))

    def fit(path: Path) -> tuple[bool, int, bool]:
        folders = set(map(loose_key, path.parent.parts))
        is_sound = scorer.is_audio_file(path.name)
        return _lies_with(path, row.subject), len(folders & cells), not is_sound

    best = max(map(fit, paths), default=None)
    return [path for path in paths if fit(path) == best]


def _lies_with(path: Path, subject: str) -> bool:
    """Tells whether a folder is named after the subject, as sub01 is after 1."""
    key = loose_key(subject)
    folders = list(map(loose_key, path.parent.parts))
    return key in folders or any(
        name[1:] == key and name[0].startswith("s") for name in folders if name
    )


def _check_subjects_folders(found: dict[Path, Row], findings: Findings) -> None:
    """If each subject has a folder, reports the rows whose clip lies only in another subject's."""
    astray = {path: row for path, row in found.items() if not _lies_with(path, row.subject)}
    if len(astray) < len(found) / 2:
        subjects = {row.subject for row in found.values()}
        for path, row in astray.items():
            if any(_lies_with(path, subject) for subject in subjects):
                findings.add(_OTHER_PERSON, None, _place(row))
