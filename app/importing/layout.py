"""The folders of a data set, and what each name means."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from app.core.errors import Invalid
from app.models.challenges import MAIN_TEST_SET

CHALLENGE_FILE, EXTRAS, MEDIA = "challenge.toml", "extras", "media"
LAYOUT = (
    "It needs a folder for each track, such as au/ or emotion/, with train/, val/ or test/ inside. "
    "A folder that is not named after a preset needs [tracks.NAME] in challenge.toml."
)
_SPLITS = {
    "train": re.compile(r"train(ing)?([_ -]set)?"),
    "val": re.compile(r"(val|valid|validation|dev|devel|development)([_ -]set)?"),
}
_TEST = re.compile(r"test(?:ing)?(?:[_ ]set)?|test-([a-z0-9][a-z0-9_-]{0,39})")
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


def folder_of_test_set(test_set: str) -> str:
    return "test" if test_set == MAIN_TEST_SET else f"test-{test_set}"


def test_set_named(folder: str) -> str | None:
    """Gives the name of the test set that a folder holds, if it holds one."""
    found = _TEST.fullmatch(folder.lower())
    return (found[1] or MAIN_TEST_SET) if found else None


def split_named(folder: str) -> str | None:
    """Gives a split's usual folder name, such as val for Validation_Set."""
    if test_set := test_set_named(folder):
        return folder_of_test_set(test_set)
    return next((name for name, form in _SPLITS.items() if form.fullmatch(folder.lower())), None)


def is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def children_of(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not is_clutter(path.name))


def files_under(folder: Path) -> list[Path]:
    """Lists files at any depth. Links are followed, but into no folder twice."""
    files, visited = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        files += [Path(parent, name) for name in sorted(names) if not is_clutter(name)]
    return files


def dataset_root(folder: Path, tracks: Collection[str]) -> Path:
    """Looks through wrapping folders for the one with challenge.toml, extras or a track."""
    while True:
        children = children_of(folder)
        inner = [path for path in children if path.is_dir()]
        names = {path.name.lower() for path in children}
        if names & {CHALLENGE_FILE, EXTRAS} or any(_is_track(path, tracks) for path in inner):
            return folder
        if len(inner) != 1:
            raise Invalid(
                f"This is not a data set. {LAYOUT} "
                "To start from clips and a sheet of labels, prepare them first."
            )
        folder = inner[0]


def _is_track(folder: Path, tracks: Collection[str]) -> bool:
    """A wrapping folder may well be named after the one track inside it."""
    names = {path.name.lower() for path in children_of(folder)}
    return folder.name.lower() in tracks and not names & {CHALLENGE_FILE, *tracks}
