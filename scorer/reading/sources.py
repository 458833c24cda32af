"""Turns an archive, a folder, one file or many files into one list of files."""

import io
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from scorer.problems import quoted
from scorer.reading.archives import ARCHIVE_ENDINGS, DAMAGED, archive_files
from scorer.reading.files import (
    CHUNK_BYTES,
    TABLE_ENDINGS,
    Budget,
    InputFile,
    chunks_of,
    input_file,
)
from scorer.reading.formats import kind_by_ending


@dataclass(frozen=True)
class Upload:
    """A seekable file, with the name that its sender gave it."""

    name: str
    file: IO[bytes]


@dataclass(frozen=True)
class Selection:
    """Some of a folder's files, which are named as if the whole folder were read."""

    folder: Path
    files: Sequence[Path]


Item = str | os.PathLike[str] | Upload
Source = Item | Sequence[Item] | Selection

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
SUBMISSION_ENDINGS = (*TABLE_ENDINGS, ".npy", ".npz", *JSON_ENDINGS)
INNER_ENDINGS = (*ARCHIVE_ENDINGS, ".npz")
CLUTTER_FOLDERS = frozenset({"__macosx", ".ipynb_checkpoints", ".git", "$recycle.bin"})
CLUTTER = CLUTTER_FOLDERS | {"thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"}


@contextmanager
def open_source(source: Source, budget: Budget) -> Iterator[list[InputFile]]:
    """Lists the files of a source without clutter. They can be read until the block ends."""
    if isinstance(source, Selection):
        yield list(_on_disk(source.files, source.folder.parent, budget))
        return
    items = [source] if isinstance(source, str | os.PathLike | Upload) else list(source)
    if len(items) == 1 and isinstance(items[0], Upload):
        yield _lone_file(items[0], budget)
    elif len(items) == 1 and not isinstance(items[0], Upload) and not Path(items[0]).is_dir():
        with Path(items[0]).open("rb") as stream:
            seekable = stream if stream.seekable() else io.BytesIO(stream.read())  # a pipe
            yield _lone_file(Upload(Path(items[0]).name, seekable), budget)
    else:
        budget.check_upload(sum(_size(item) for item in items if isinstance(item, Upload)))
        yield _without_clutter([file for item in items for file in _loose(item, budget)])


@contextmanager
def open_inner_archives(
    files: list[InputFile], budget: Budget
) -> Iterator[dict[str, list[InputFile]]]:
    """Lists the files of each archive among `files`, as if it were a folder."""
    with ExitStack() as stack:
        found = {}
        for archive in [file for file in files if file.has_ending(*INNER_ENDINGS)]:
            budget.spend_bytes(archive.size)
            stream = stack.enter_context(SpooledTemporaryFile(CHUNK_BYTES))
            for chunk in archive.chunks():
                stream.write(chunk)
            inside = archive_files(stream, budget)
            if inside is None:
                raise DAMAGED.refusal(quoted(archive.path))
            inside = [file._replace(path=f"{archive.path}/{file.path}") for file in inside]
            found[archive.path] = _without_clutter(inside)
        yield found


def _lone_file(upload: Upload, budget: Budget) -> list[InputFile]:
    budget.check_upload(_size(upload))
    files = archive_files(upload.file, budget)
    if files is not None:
        return _without_clutter(files)
    if upload.name.lower().endswith((*ARCHIVE_ENDINGS, ".gz", ".npz")) and _is_binary(upload):
        raise DAMAGED.refusal()
    (file,) = _loose(upload, budget)
    is_other = file.has_ending(".npy", *JSON_ENDINGS) or kind_by_ending(file.path)
    return [file._replace(is_text=not is_other)]


def _is_binary(upload: Upload) -> bool:
    head = next(_upload_chunks(upload), b"\0")
    return b"\0" in head or b"\n" not in head


def _loose(item: Item, budget: Budget) -> Iterator[InputFile]:
    if isinstance(item, Upload):
        budget.spend_file(item.name, _size(item))
        yield input_file(item.name, _size(item), partial(_upload_chunks, item))
        return
    # The enclosing folder is part of the name, since it may be what names the video.
    root = Path(item).absolute()
    if root.is_dir():
        yield from _on_disk(walk_folder(root), root.parent, budget)
    else:
        yield from _on_disk([root], root.parent.parent, budget)


def _on_disk(paths: Sequence[Path], base: Path, budget: Budget) -> Iterator[InputFile]:
    for path in paths:
        name = "/".join(path.parts[len(base.parts) :])
        file = input_file(name, path.stat().st_size, partial(_file_chunks, path))
        if file.is_text:
            budget.spend_file(name, file.size)
        yield file


def walk_folder(folder: Path) -> list[Path]:
    """Lists the files at any depth in the order of their names, without hidden ones and clutter.

    Links are followed, but into no folder twice. A folder that cannot be opened is an OSError,
    where os.walk would pass over it, and so over its labels.
    """
    # By path, since some network drives give every folder the inode number 0.
    visited: set[Path] = set()

    def walk(parent: Path) -> Iterator[Path]:
        if (resolved := parent.resolve()) in visited:
            return
        visited.add(resolved)
        for item in sorted(os.scandir(parent), key=lambda item: item.name):
            if is_clutter(item.name):
                continue
            if item.is_file():
                yield parent / item.name
            elif item.is_dir():
                yield from walk(parent / item.name)

    return list(walk(folder))


def is_clutter(name: str) -> bool:
    """Says whether a file or folder is hidden, or was left by an operating system or editor."""
    return name.startswith((".", "~$")) or name.lower() in CLUTTER


def _without_clutter(files: list[InputFile]) -> list[InputFile]:
    """Drops clutter from a list. A hidden folder may be the one that wraps everything."""
    kept = []
    for file in files:
        *folders, name = file.path.lower().split("/")
        if not is_clutter(name) and CLUTTER_FOLDERS.isdisjoint(folders):
            kept.append(file)
    return kept


def _size(upload: Upload) -> int:
    return upload.file.seek(0, io.SEEK_END)


def _upload_chunks(upload: Upload) -> Iterator[bytes]:
    upload.file.seek(0)
    return chunks_of(upload.file)


def _file_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from chunks_of(file)
