"""Temporary files without a name, so that a backup that is killed leaves nothing behind."""

import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import rmtree
from typing import IO

from sqlalchemy import Connection

from app.core.storage import create_private, sync_folder
from app.operations.copying import sqlite_copy

_SUFFIX = ".fera-unfinished"
_ABANDONED_SECONDS = 3600


@contextmanager
def appearing_whole(target: Path) -> Iterator[IO[bytes]]:
    """Yields a private file that takes the place of `target` once it is complete."""
    spare = _spare_name(target)
    nameless = _nameless_file(target.parent)
    try:
        with nameless or create_private(spare) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:
                # Given a descriptor, Python calls linkat, which follows the link in /proc.
                os.link(f"/proc/self/fd/{file.fileno()}", spare, src_dir_fd=file.fileno())
        spare.replace(target)
    finally:
        spare.unlink(missing_ok=True)
    sync_folder(target.parent)


@contextmanager
def nameless_database(beside: Path) -> Iterator[tuple[Connection, IO[bytes]]]:
    """Yields an empty database at this version's schema, and its file for reading."""
    path = _spare_name(beside)
    try:
        with sqlite_copy(path) as connection:
            # A journal would be a file with a name.
            connection.exec_driver_sql("PRAGMA journal_mode = OFF")
            with path.open("rb", buffering=0) as file:
                with suppress(PermissionError):  # Windows cannot delete an open file
                    path.unlink()
                yield connection, file
    finally:
        path.unlink(missing_ok=True)


def remove_abandoned(folder: Path) -> None:
    """Removes what killed backups left where files must have a name, or under version 1.0."""
    for path in (*folder.glob(f"*{_SUFFIX}*"), *folder.glob(".fera-backup-*/")):
        with suppress(FileNotFoundError, PermissionError):
            changed = max(each.stat().st_mtime for each in (path, *path.glob("*")))
            if changed >= time.time() - _ABANDONED_SECONDS:
                continue
            if path.is_dir():
                rmtree(path)
            else:
                path.unlink()


def _spare_name(target: Path) -> Path:
    return target.with_name(f"{target.name}.{secrets.token_hex(4)}{_SUFFIX}")


def _nameless_file(folder: Path) -> IO[bytes] | None:
    """Opens a file that can be given a name later. Only Linux can, and not on every disk."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600), "wb")
    return None
