"""One zip that holds the database, as SQLite, and every stored file, from a single instant."""

import hashlib
import os
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from sqlalchemy import Connection, Engine, Table, func, select
from sqlalchemy.exc import DatabaseError

from app.core.engine import begin, begin_snapshot, connect, sqlite_url
from app.core.errors import Conflict, Invalid
from app.core.files import StoredFile, sha256_of
from app.core.schema import migrate
from app.core.site import Site
from app.core.storage import CHUNK, create_private
from app.operations.tables import METADATA

_DATABASE = "database.sqlite"
_ROWS_AT_A_TIME = 500
_TRIES = 5
_FILES = select(StoredFile.key, StoredFile.sha256, StoredFile.size)


def back_up(site: Site, target: Path) -> int:
    """Returns the number of files. `target` appears only when complete."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fera-backup-") as folder:
        for attempt in range(_TRIES):
            work = Path(folder, str(attempt))
            work.mkdir()
            try:
                count = _write_backup(site, work)
            except FileNotFoundError:
                # A file was erased since the snapshot. A newer snapshot no longer lists it.
                shutil.rmtree(work)
                continue
            (work / "backup.zip").replace(target)
            return count
    raise Conflict("A stored file is missing. Run `fera admin verify` to see which.")


def _write_backup(site: Site, work: Path) -> int:
    copy = _open_copy(work / _DATABASE)
    with site.engine.connect() as source, copy.connect() as target:
        begin_snapshot(source)
        begin(target)
        _copy_tables(source, target)
        target.commit()
        files = target.execute(_FILES).all()
    copy.dispose()
    with create_private(work / "backup.zip") as file:
        with zipfile.ZipFile(file, "w") as archive:
            archive.write(work / _DATABASE, _DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            for key, sha256, _ in files:
                digest = hashlib.sha256()
                with archive.open(f"files/{key}", "w", force_zip64=True) as entry:
                    for chunk in site.store.read(key):
                        digest.update(chunk)
                        entry.write(chunk)
                if digest.hexdigest() != sha256:
                    raise Conflict(f"The stored file {key} is damaged. Run `fera admin verify`.")
        file.flush()
        os.fsync(file.fileno())
    return len(files)


def restore(site: Site, backup: Path) -> int:
    """Returns the number of files. A backup from an older version is migrated on the way."""
    with site.engine.connect() as connection:
        _require_empty(connection)
    try:
        with (
            zipfile.ZipFile(backup) as archive,
            tempfile.TemporaryDirectory(dir=site.scratch) as folder,
        ):
            copy = _open_copy(Path(archive.extract(_DATABASE, folder)))
            try:
                return _restore_from(site, archive, copy)
            finally:
                copy.dispose()
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError):
        raise Invalid(f"{backup} is not a whole fera-portal backup.") from None


def _restore_from(site: Site, archive: zipfile.ZipFile, copy: Engine) -> int:
    with copy.connect() as source:
        files = source.execute(_FILES).all()
        for key, sha256, _ in files:
            with archive.open(f"files/{key}") as content:
                if not key.isalnum() or sha256_of(content) != sha256:
                    raise zipfile.BadZipFile
            site.store.delete(key)  # left by a restore that was interrupted
            with (
                archive.open(f"files/{key}") as content,
                tempfile.TemporaryFile(dir=site.scratch) as seekable,
            ):
                shutil.copyfileobj(content, seekable, CHUNK)
                seekable.seek(0)
                site.store.put(key, seekable)
        with site.session() as db, db.writing():
            _require_empty(db.connection())
            _copy_tables(source, db.connection())
    return len(files)


def _open_copy(path: Path) -> Engine:
    engine = connect(sqlite_url(path))
    try:
        migrate(engine)
    except DatabaseError:
        raise zipfile.BadZipFile from None
    return engine


def _tables() -> list[Table]:
    """Less the two that only matter to a running server."""
    return [table for table in METADATA.sorted_tables if table.name not in ("revision", "tallies")]


def _require_empty(connection: Connection) -> None:
    if any(connection.execute(select(table.c.id).limit(1)).first() for table in _tables()):
        raise Conflict("This installation is not empty. Restore into a new one.")


def _copy_tables(source: Connection, target: Connection) -> None:
    for table in _tables():
        # Submissions and labels can be megabytes a row.
        step = 20 if {"predictions", "truth"} & set(table.c.keys()) else _ROWS_AT_A_TIME
        last = 0
        in_order = select(table).order_by(table.c.id).limit(step)
        while rows := source.execute(in_order.where(table.c.id > last)).mappings().all():
            target.execute(table.insert(), [dict(row) for row in rows])
            last = rows[-1]["id"]
        if last and target.dialect.name == "postgresql":
            target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
