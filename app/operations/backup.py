"""One zip that holds the database, as SQLite, and every stored file, from a single instant."""

import hashlib
import shutil
import zipfile
from pathlib import Path

from sqlalchemy import Connection

from app.core.chunks import CHUNK
from app.core.engine import begin, begin_snapshot
from app.core.errors import Conflict, Invalid
from app.core.site import Site
from app.operations.copying import (
    DATABASE_ENTRY,
    copy_tables,
    file_entry,
    recorded_hashes,
    require_data,
)
from app.operations.unfinished import appearing_whole, nameless_database, remove_abandoned

_SNAPSHOTS = 20


def back_up(site: Site, target: Path) -> int:
    """Writes a backup and returns its number of files. `target` appears only when complete."""
    if not target.parent.is_dir():
        raise Invalid(f"There is no folder {target.parent}.")
    require_data(site)
    remove_abandoned(target.parent)
    with (
        appearing_whole(target) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        return _fill(site, archive, target)


def _fill(site: Site, archive: zipfile.ZipFile, target: Path) -> int:
    """Copies files and database. If a file is erased meanwhile, it takes a newer snapshot."""
    copied: set[str] = set()
    gone: set[str] = set()
    for _ in range(_SNAPSHOTS):
        with nameless_database(target) as (copy, database):
            _take_snapshot(site, copy)
            hashes = recorded_hashes(copy)
            if lost := gone & hashes.keys():
                raise Conflict(f"The stored file {min(lost)} is missing. Run `fera admin verify`.")
            for key in [key for key in hashes if key not in copied]:
                try:
                    sha256 = add_file(site, archive, key)
                except FileNotFoundError:
                    gone.add(key)
                    continue
                if sha256 != hashes[key]:
                    raise Conflict(f"The stored file {key} is damaged. Run `fera admin verify`.")
                copied.add(key)
            if copied >= hashes.keys():
                with archive.open(DATABASE_ENTRY, "w", force_zip64=True) as entry:
                    shutil.copyfileobj(database, entry, CHUNK)
                return len(hashes)
    raise Conflict("Files kept being deleted while the backup ran. Try again when it is quieter.")


def _take_snapshot(site: Site, copy: Connection) -> None:
    with site.engine.connect() as source:
        begin_snapshot(source)
        begin(copy)
        copy_tables(source, copy)
        copy.commit()


def add_file(site: Site, archive: zipfile.ZipFile, key: str) -> str:
    """Copies a stored file into the zip, and returns its SHA-256."""
    digest = hashlib.sha256()
    # A ZipInfo is stored as it is. Most of these bytes are zips already.
    with archive.open(zipfile.ZipInfo(file_entry(key)), "w", force_zip64=True) as entry:
        for chunk in site.store.read(key):
            digest.update(chunk)
            entry.write(chunk)
    return digest.hexdigest()
