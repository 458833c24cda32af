"""Loads a backup into an empty installation, on either database and either store."""

import errno
import shutil
import tempfile
import threading
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import DatabaseError

from app.core.chunks import CHUNK, chunks_of
from app.core.errors import Conflict, Invalid
from app.core.files import sha256_of
from app.core.site import Site
from app.operations.copying import (
    DATABASE_ENTRY,
    copy_tables,
    file_entry,
    hash_of,
    is_empty,
    recorded_hashes,
    sqlite_copy,
)

# zipfile has no one error for a damaged archive.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError)


def restore(site: Site, backup: Path) -> int:
    """Loads a backup, migrating an older one on the way, and returns its number of files."""
    with site.engine.connect() as connection:
        _require_empty(connection)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(dir=site.scratch))
        with _refusing_damage(backup):
            archive = stack.enter_context(zipfile.ZipFile(backup))
            if not archive.getinfo(DATABASE_ENTRY).file_size:  # SQLite would take it as a new one
                raise zipfile.BadZipFile
            source = stack.enter_context(sqlite_copy(Path(archive.extract(DATABASE_ENTRY, folder))))
            hashes = recorded_hashes(source)
            for key, sha256 in hashes.items():
                with archive.open(file_entry(key)) as content:
                    if not key.isalnum() or sha256_of(content) != sha256:
                        raise zipfile.BadZipFile
        _put_back(site, archive, hashes)
        with site.session() as db, db.writing():
            _require_empty(db.connection())
            copy_tables(source, db.connection())
    return len(hashes)


@contextmanager
def _refusing_damage(backup: Path) -> Iterator[None]:
    refusal = Invalid(f"{backup} is not a whole fera-portal backup. Nothing was changed.")
    try:
        yield
    except _DAMAGE:
        raise refusal from None
    except DatabaseError as error:
        if type(error) is not DatabaseError:  # a full disk, say, is no fault of the backup
            raise
        raise refusal from None
    except OSError as error:
        if error.errno not in (None, errno.EINVAL):  # a bad stream, or an offset before the start
            raise
        raise refusal from None


def _put_back(site: Site, archive: zipfile.ZipFile, hashes: dict[str, str]) -> None:
    """Stores many files at once, since most of the time goes on waiting for each to be synced."""
    reading = threading.Lock()

    def put(key: str) -> None:
        # The store may be the old installation's own, or hold what an interrupted restore left.
        # S3 answers 403 for a missing key to those who may not list the bucket.
        with suppress(FileNotFoundError, PermissionError):
            if hash_of(site.store.read(key)) == hashes[key]:
                return
            site.store.delete(key)
        with tempfile.SpooledTemporaryFile(CHUNK, dir=str(site.scratch)) as copy:
            with reading, archive.open(file_entry(key)) as content:
                shutil.copyfileobj(content, copy, CHUNK)
            site.store.put(key, chunks_of(copy))

    with ThreadPoolExecutor(site.store.calls_at_once) as pool:
        list(pool.map(put, hashes))


def _require_empty(connection: Connection) -> None:
    if not is_empty(connection):
        raise Conflict("This installation is not empty. Restore into a new one.")
