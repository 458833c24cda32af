"""Finds one split's data inside another, as when a whole corpus is uploaded for training."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import scorer
from app.datasets.splits import LabelledVideos
from scorer import Fault, Findings, words

_WRONG_SPLIT = Fault(
    "wrong_split",
    "A video among the training data is a test video by its name or by the subjects table",
    "Move test videos to the test folder, or correct the name or the table.",
)
_TEST_INSIDE = Fault(
    "mixed_splits",
    "The training or validation data holds a test set, whose labels would be published",
    "Upload each split in its own field or folder. To publish a former test set, rename it.",
)
_TRAINING_INSIDE = Fault(
    "mixed_splits",
    "The test data holds a training set",
    "Upload each split in its own field or folder.",
)
_TEST = re.compile(r"(public|private|final|hidden)?test(ing)?(set|data)?")
_TRAINING = re.compile(r"train(ing)?(set|data)?")
_OPEN = re.compile(r"(train(ing)?|val(id(ation)?)?|dev(el(opment)?)?)(set|data)?")
# Beside these, "test" means a split. Beside other words it may be a task, such as a stress test.
_FILLER = re.compile(
    r"\d+|.|sets?|data|splits?|lists?|labels?|annotations?|truth|gt|videos?|clips?|images?"
    r"|public|private|final|hidden"
)
_SPLIT_HEADING = re.compile(r"\b(split|set|subset|partition|usage)\b", re.IGNORECASE)
_MOST_TABLES, _HEADER_BYTES = 20, 2048


def check_open_split(split: LabelledVideos, findings: Findings) -> None:
    tested = set(map(words, split.subjects.test)) if split.subjects else set()
    for video in split.truth.manifest.videos:
        if words(video)[0] == "test" or words(video) in tested:
            findings.add(_WRONG_SPLIT, video)
    check_open_names(_names_in(split), findings)


def check_open_names(names: Iterable[str], findings: Findings) -> None:
    """Finds a test set among the names of files, folders or splits that are to be served."""
    for name in _naming(names, _TEST, beside=_OPEN):
        findings.add(_TEST_INSIDE, None, name)


def check_test_split(split: LabelledVideos, findings: Findings) -> None:
    for name in _naming(_names_in(split), _TRAINING, beside=_TEST):
        findings.add(_TRAINING_INSIDE, None, name)


def _naming(names: Iterable[str], split: re.Pattern[str], beside: re.Pattern[str]) -> list[str]:
    """Lists the names that mean a split: by themselves, or as another split is named too."""
    keys = {name: words(name.split(".")[0]) for name in names}
    ours = {name: key for name, key in keys.items() if any(map(split.fullmatch, key))}
    theirs = {name for name, key in keys.items() if any(map(beside.fullmatch, key))}
    return [
        name
        for name, key in ours.items()
        if name not in theirs
        and (theirs - ours.keys() or all(split.fullmatch(w) or _FILLER.fullmatch(w) for w in key))
    ]


def _names_in(split: LabelledVideos) -> list[str]:
    """Lists what the split's folders and tables are called, and the splits that its tables name."""
    if not split.folder:
        return []
    ignored = {split.folder.parent / name for name in split.truth.ignored}
    files = [
        path
        for path in scorer.walk_folder(split.folder)
        if path not in ignored or scorer.is_media_file(path.name)
    ]
    paths = [path.relative_to(split.folder).as_posix() for path in files]
    for path in files:
        if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                paths += archive.namelist()
    parts = dict.fromkeys(part for path in paths for part in PurePosixPath(path).parts)
    ids = set(map(words, split.truth.manifest.videos))
    # A video's own file or folder is judged by its id.
    names = [part for part in parts if not _starts_with_one_of(words(part), ids)]
    tables = [path for path in files if path.suffix.lower() in scorer.TABLE_ENDINGS]
    if len(tables) <= _MOST_TABLES:
        names += [cell for table in tables for cell in _split_cells(table)]
    return names


def _starts_with_one_of(name: tuple[str, ...], ids: set[tuple[str, ...]]) -> bool:
    return any(name[:end] in ids for end in range(1, len(name) + 1))


def _split_cells(table: Path) -> Iterator[str]:
    """Gives the values of a column such as split, which a table of a whole corpus has."""
    with table.open("rb") as file:
        if not _SPLIT_HEADING.search(scorer.decoded(file.read(_HEADER_BYTES))):
            return
    sheet = scorer.read_sheet(table, lambda cells: any(map(_SPLIT_HEADING.fullmatch, cells)))
    columns = [at for at, name in enumerate(sheet.headings) if _SPLIT_HEADING.fullmatch(name)]
    yield from dict.fromkeys(cells[at] for _, cells in sheet.rows for at in columns)
