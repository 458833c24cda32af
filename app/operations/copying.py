"""What backing up and restoring share: the archive's layout, and copying between databases."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, func, select

from app.core.engine import connect, sqlite_url
from app.core.errors import Conflict
from app.core.files import StoredFile
from app.core.schema import migrate
from app.core.site import Site
from app.operations.tables import METADATA

DATABASE_ENTRY = "database.sqlite"
# The two left out only matter to a running server.
_TABLES = [table for table in METADATA.sorted_tables if table.name not in ("revision", "tallies")]


def file_entry(key: str) -> str:
    return f"files/{key}"


def recorded_hashes(connection: Connection) -> dict[str, str]:
    """By key, newest first: new files are the likeliest to be erased soon."""
    files = select(StoredFile.key, StoredFile.sha256).order_by(StoredFile.id.desc())
    return dict(connection.execute(files).all())


def hash_of(chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def sqlite_copy(path: Path) -> Iterator[Connection]:
    """Creates or opens a database file, at this version's schema."""
    engine = connect(sqlite_url(path))
    try:
        migrate(engine)
        with engine.connect() as connection:
            yield connection
    finally:
        engine.dispose()


def is_empty(connection: Connection) -> bool:
    return not any(connection.execute(select(table.c.id).limit(1)).first() for table in _TABLES)


def require_data(site: Site) -> None:
    """Any command creates an installation, so a mistyped folder would pass for a sound one."""
    with site.engine.connect() as connection:
        if is_empty(connection):
            raise Conflict(
                f"This installation is empty (data folder {site.settings.data_dir.absolute()}). "
                "Check FERA_DATA_DIR and FERA_DATABASE_URL."
            )


def copy_tables(source: Connection, target: Connection) -> None:
    for table in _TABLES:
        # Submissions and labels can be megabytes a row.
        step = 20 if {"predictions", "truth"} & set(table.c.keys()) else 500
        last = 0
        in_order = select(table).order_by(table.c.id).limit(step)
        while rows := source.execute(in_order.where(table.c.id > last)).mappings().all():
            target.execute(table.insert(), [dict(row) for row in rows])
            last = rows[-1]["id"]
        if last and target.dialect.name == "postgresql":
            target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))
