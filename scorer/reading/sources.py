"""Turns an archive, a folder, one file or many files into one list of entries."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from scorer.reading.archives import DAMAGED, archive_entries
from scorer.reading.entries import Allowance, Entry, chunks_of, entry_at


@dataclass(frozen=True)
class Upload:
    """A seekable file, with the name that its sender gave it."""

    name: str
    file: IO[bytes]


Item = str | os.PathLike[str] | Upload
Source = Item | Sequence[Item]

CLUTTER = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"})
CLUTTER_FOLDERS = frozenset({"__macosx", ".ipynb_checkpoints", ".git", "$recycle.bin"})


@contextmanager
def open_source(source: Source, allowance: Allowance) -> Iterator[list[Entry]]:
    items = [source] if isinstance(source, str | os.PathLike | Upload) else list(source)
    if len(items) == 1 and isinstance(items[0], Upload):
        yield _lone_file(items[0], allowance)
    elif len(items) == 1 and not isinstance(items[0], Upload) and not Path(items[0]).is_dir():
        with Path(items[0]).open("rb") as file:
            seekable = file if file.seekable() else io.BytesIO(file.read())  # a pipe
            yield _lone_file(Upload(Path(items[0]).name, seekable), allowance)
    else:
        allowance.check_upload(sum(_size(item) for item in items if isinstance(item, Upload)))
        yield _without_clutter([entry for item in items for entry in _loose(item, allowance)])


def _lone_file(upload: Upload, allowance: Allowance) -> list[Entry]:
    allowance.check_upload(_size(upload))
    entries = archive_entries(upload.file, allowance)
    if entries is not None:
        return _without_clutter(entries)
    if upload.name.lower().endswith((".zip", ".tar", ".gz", ".tgz")) and _is_binary(upload):
        raise DAMAGED.refusal()
    return [entry._replace(is_text=True) for entry in _loose(upload, allowance)]


def _is_binary(upload: Upload) -> bool:
    head = next(_upload_chunks(upload), b"\0")
    return b"\0" in head or b"\n" not in head


def _loose(item: Item, allowance: Allowance) -> Iterator[Entry]:
    if isinstance(item, Upload):
        allowance.spend_entry(item.name, _size(item))
        yield entry_at(item.name, partial(_upload_chunks, item))
        return
    # The enclosing folder is part of the name, since it may be what names the video.
    root = Path(item).absolute()
    if root.is_dir():
        files = _files_under(root, root.name, set())
    else:
        files = iter([(root, f"{root.parent.name}/{root.name}")])
    for path, name in files:
        entry = entry_at(name, partial(_file_chunks, path))
        if entry.is_text:
            allowance.spend_entry(name, path.stat().st_size)
        yield entry


def _files_under(folder: Path, name: str, visited: set[Path]) -> Iterator[tuple[Path, str]]:
    """Each file's path and its name below `name`. Links are followed, but into no folder twice.

    os.walk would pass over a folder that cannot be opened, and so over its labels.
    """
    # By path, since some network drives give every folder the inode number 0.
    if (resolved := folder.resolve()) in visited:
        return
    visited.add(resolved)
    for item in sorted(os.scandir(folder), key=lambda item: item.name):
        if item.is_file():
            yield folder / item.name, f"{name}/{item.name}"
        elif item.is_dir() and not item.name.startswith("."):
            yield from _files_under(folder / item.name, f"{name}/{item.name}", visited)


def _without_clutter(entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if not _is_clutter(entry.path.lower())]


def _is_clutter(path: str) -> bool:
    *folders, name = path.split("/")
    return (
        name.startswith((".", "~$")) or name in CLUTTER or not CLUTTER_FOLDERS.isdisjoint(folders)
    )


def _size(upload: Upload) -> int:
    return upload.file.seek(0, io.SEEK_END)


def _upload_chunks(upload: Upload) -> Iterator[bytes]:
    upload.file.seek(0)
    return chunks_of(upload.file)


def _file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from chunks_of(file)
