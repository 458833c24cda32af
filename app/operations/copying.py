"""What backing up and restoring share: the archive's layout, and copying between databases."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import JSON, Connection, LargeBinary, Table, Text, cast, func, select

from app.core.engine import connect, sqlite_url
from app.core.errors import Conflict
from app.core.files import StoredFile
from app.core.schema import migrate
from app.core.site import Site
from app.operations.tables import METADATA

DATABASE_ENTRY = "database.sqlite"
# Those left out only matter to a running server.
TRANSIENT = ("revision", "tallies", "loose_files", "form_records", "jobs", "workers")
_TABLES = [table for table in METADATA.sorted_tables if table.name not in TRANSIENT]
_BATCH_ROWS, _BATCH_BYTES = 500, 4 * 2**20


def file_entry(key: str) -> str:
    return f"files/{key}"


def recorded_hashes(connection: Connection) -> dict[str, str]:
    """Returns the SHA-256 of each file in the store, newest first, as those may go soonest."""
    files = select(StoredFile.key, StoredFile.sha256).order_by(StoredFile.id.desc())
    return dict(connection.execute(files.where(StoredFile.content.is_(None))).all())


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
    """Refuses an empty installation, which is what a mistyped data folder looks like."""
    with site.engine.connect() as connection:
        if is_empty(connection):
            raise Conflict(
                f"This installation is empty (data folder {site.settings.data_dir.absolute()}). "
                "Check FERA_DATA_DIR and FERA_DATABASE_URL."
            )


def copy_tables(source: Connection, target: Connection) -> None:
    for table in _TABLES:
        last = 0
        while end := _end_of_batch(source, table, last):
            batch = select(table).where(table.c.id > last, table.c.id <= end).order_by(table.c.id)
            target.execute(table.insert(), [dict(row) for row in source.execute(batch).mappings()])
            last = end
        if last and target.dialect.name == "postgresql":
            target.execute(select(func.setval(func.pg_get_serial_sequence(table.name, "id"), last)))


def _end_of_batch(source: Connection, table: Table, after: int) -> int | None:
    """Returns the last id of the next batch, which is bounded in bytes as well as in rows."""
    sizes = [func.length(column) for column in table.c if isinstance(column.type, LargeBinary)]
    sizes += [
        func.length(cast(column, Text)) for column in table.c if isinstance(column.type, JSON)
    ]
    ahead = select(table.c.id, *sizes).where(table.c.id > after).order_by(table.c.id)
    end, total = None, 0
    with source.execute(ahead.limit(_BATCH_ROWS)) as rows:
        for row_id, *lengths in rows:
            total += sum(length or 0 for length in lengths)
            if end and total > _BATCH_BYTES:
                break
            end = row_id
    return end
