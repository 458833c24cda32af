"""One zip that holds the database, as SQLite, and every stored file, from a single instant."""

import hashlib
import os
import tempfile
import zipfile
from pathlib import Path

from app.core.engine import begin, begin_snapshot
from app.core.errors import Conflict, Invalid
from app.core.site import Site
from app.core.storage import create_private, sync_folder
from app.operations.copying import (
    DATABASE_ENTRY,
    copy_tables,
    file_entry,
    recorded_hashes,
    require_data,
    sqlite_copy,
)

_SNAPSHOTS = 20


def back_up(site: Site, target: Path) -> int:
    """Returns the number of files. `target` appears only when complete."""
    if not target.parent.is_dir():
        raise Invalid(f"There is no folder {target.parent}.")
    require_data(site)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fera-backup-") as folder:
        unfinished = Path(folder, "backup.zip")
        with create_private(unfinished) as file:
            with zipfile.ZipFile(file, "w") as archive:
                count = _fill(site, archive, Path(folder, DATABASE_ENTRY))
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(target)
    sync_folder(target.parent)
    return count


def _fill(site: Site, archive: zipfile.ZipFile, database: Path) -> int:
    """A file erased since the snapshot calls for a newer one, which then needs only what is new."""
    copied: set[str] = set()
    gone: set[str] = set()
    for _ in range(_SNAPSHOTS):
        hashes = _snapshot(site, database)
        if lost := gone & hashes.keys():
            raise Conflict(f"The stored file {min(lost)} is missing. Run `fera admin verify`.")
        for key in [key for key in hashes if key not in copied]:
            try:
                _add_file(site, archive, key, hashes[key])
                copied.add(key)
            except FileNotFoundError:
                gone.add(key)
        if copied >= hashes.keys():
            archive.write(database, DATABASE_ENTRY, zipfile.ZIP_DEFLATED, compresslevel=1)
            return len(hashes)
    raise Conflict("Files were erased faster than they could be copied. Try again.")


def _snapshot(site: Site, database: Path) -> dict[str, str]:
    database.unlink(missing_ok=True)
    with sqlite_copy(database) as copy, site.engine.connect() as source:
        begin_snapshot(source)
        begin(copy)
        copy_tables(source, copy)
        copy.commit()
        # Closing would do this too, but says nothing when the disk is full.
        copy.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
        return recorded_hashes(copy)


def _add_file(site: Site, archive: zipfile.ZipFile, key: str, sha256: str) -> None:
    digest = hashlib.sha256()
    with archive.open(file_entry(key), "w", force_zip64=True) as entry:
        for chunk in site.store.read(key):
            digest.update(chunk)
            entry.write(chunk)
    if digest.hexdigest() != sha256:
        raise Conflict(f"The stored file {key} is damaged. Run `fera admin verify`.")
