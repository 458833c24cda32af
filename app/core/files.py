"""Stored files: the bytes go to the store first, then a row records their hash.

A small upload of predictions lies in its row instead, so that one synced commit stores it.
"""

import hashlib
import secrets
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from io import BufferedIOBase
from typing import IO, cast

from sqlalchemy import BigInteger, Connection, bindparam, event, select
from sqlalchemy.orm import Mapped, mapped_column

from app.core import pending_files
from app.core.chunks import Chunk, chunks_of
from app.core.errors import Invalid, PortalError
from app.core.site import Db, Site
from app.core.tables import Table

DOCUMENT_BYTES = 25 * 2**20
PDF = {"application/pdf": b"%PDF-"}
SCANS = {"image/png": b"\x89PNG\r\n\x1a\n", "image/jpeg": b"\xff\xd8\xff"}


class StoredFile(Table):
    __tablename__ = "files"

    key: Mapped[str] = mapped_column(unique=True)
    sha256: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    media_type: Mapped[str]
    # Null if the bytes are in the store.
    content: Mapped[bytes | None] = mapped_column(deferred=True)


_CONTENT = select(StoredFile.content).filter_by(key=bindparam("key"))


@dataclass(frozen=True)
class Download:
    """A file that the caller has been allowed to fetch."""

    file: StoredFile
    name: str


def sha256_of(content: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BufferedIOBase, content), "sha256").hexdigest()


def storing(db: Db, content: IO[bytes], media_type: str) -> AbstractContextManager[StoredFile]:
    """Stores a file as `storing_chunks` does."""
    return storing_chunks(db, chunks_of(content), media_type)


@contextmanager
def storing_chunks(db: Db, chunks: Iterable[Chunk], media_type: str) -> Iterator[StoredFile]:
    """Stores the bytes and yields their row, for the caller to insert. Unused bytes are removed.

    After a database fault they are left to the sweep, since the commit may have gone through.
    """
    key, sha256, size = secrets.token_hex(16), hashlib.sha256(), 0

    def hashed() -> Iterator[Chunk]:
        nonlocal size
        for chunk in chunks:
            sha256.update(chunk)
            size += len(chunk)
            yield chunk

    pending_files.expect(db, key)
    db.site.store.put(key, hashed())
    file = StoredFile(key=key, sha256=sha256.hexdigest(), size=size, media_type=media_type)
    try:
        yield file
    except PortalError:
        if file not in db:
            pending_files.remove(db, key)
        raise
    if file not in db:
        pending_files.remove(db, key)


def held_in_row(content: bytes, media_type: str) -> StoredFile:
    """Makes the row of a file that needs no store, for `Db.insert_directly`."""
    key, sha256 = secrets.token_hex(16), hashlib.sha256(content).hexdigest()
    return StoredFile(
        key=key, sha256=sha256, size=len(content), media_type=media_type, content=content
    )


def read_file(site: Site, key: str, span: range | None = None) -> Iterator[bytes]:
    """Reads a file's bytes, from its row or from the store."""
    with site.engine.connect() as connection:
        content = connection.scalar(_CONTENT, {"key": key})
    if content is None:
        yield from site.store.read(key, span)
    else:
        yield content[span.start : span.stop] if span else content


def placeholder(db: Db, sha256: str = "") -> StoredFile:
    """Makes the row of a file without any bytes, for a transaction that will be rolled back."""
    key = secrets.token_hex(16)
    pending_files.expect(db, key)
    return StoredFile(key=key, sha256=sha256, size=0, media_type="")


@event.listens_for(StoredFile, "after_insert")
def _keep_from_sweep(_mapper: object, connection: Connection, file: StoredFile) -> None:
    pending_files.claim(connection, file.key)


def erase(db: Db, file_id: int | None) -> None:
    """Deletes a file that nothing points to any more. Its bytes go once the commit is through."""
    if file_id:
        db.flush()
        file = db.find(StoredFile, file_id)
        if file.content is None:
            pending_files.remove_after_commit(db, file.key)
        db.delete(file)


def media_type_of(content: IO[bytes], allowed: Iterable[tuple[str, bytes]], wanted: str) -> str:
    """Tells a file's type by its first bytes, since its name and declared type may be wrong."""
    content.seek(0)
    start = content.read(16)
    for media_type, signature in allowed:
        if start.startswith(signature):
            return media_type
    raise Invalid(f"This file is not {wanted}. Export it in that form and try again.", "file")
