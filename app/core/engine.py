"""Connects to SQLite or PostgreSQL."""

import sqlite3
from pathlib import Path

import pydantic_core
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

THREADS = 16
# A pooler such as PgBouncer would send a prepared statement to a connection that lacks it.
_POSTGRESQL_OPTIONS = {"connect_timeout": 10, "prepare_threshold": None}


def connect(address: str | URL) -> Engine:
    """Makes an engine whose reads run outside transactions. `begin` opens one where needed."""
    try:
        url = make_url(address)
    except ValueError:
        raise ArgumentError("The port is not a number.") from None
    is_sqlite = url.get_backend_name() == "sqlite"
    if is_sqlite:
        Path(url.database or "").touch(mode=0o600)
    engine = create_engine(
        url if is_sqlite else url.set(drivername="postgresql+psycopg"),
        isolation_level="AUTOCOMMIT",
        pool_size=THREADS,
        max_overflow=-1,
        pool_use_lifo=True,
        pool_pre_ping=not is_sqlite,
        hide_parameters=True,
        json_serializer=lambda value: pydantic_core.to_json(value).decode(),
        json_deserializer=pydantic_core.from_json,
        connect_args={"timeout": 60} if is_sqlite else _POSTGRESQL_OPTIONS,
    )
    if is_sqlite:
        event.listen(engine, "connect", _configure_sqlite)
    return engine


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path))


def begin(connection: Connection) -> None:
    """Opens a transaction. On SQLite it takes the write lock before the first read."""
    is_sqlite = connection.dialect.name == "sqlite"
    # Without the timeout, a replica that loses its network would hold the lock for hours.
    on_postgres = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '60s'"
    connection.exec_driver_sql("BEGIN IMMEDIATE" if is_sqlite else on_postgres)


def begin_snapshot(connection: Connection) -> None:
    """Opens a transaction whose reads all see the same instant, while writers carry on."""
    is_sqlite = connection.dialect.name == "sqlite"
    connection.exec_driver_sql("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")


def empty_log(engine: Engine) -> None:
    """Empties SQLite's write-ahead log, which still holds rows that were deleted."""
    if engine.dialect.name == "sqlite":
        with engine.connect() as connection:
            connection.detach()
            # Waiting for a long reader, such as a backup, would hold up every writer.
            connection.exec_driver_sql("PRAGMA busy_timeout = 100")
            connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("foreign_keys = ON", "synchronous = FULL", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")
    # The built-in knows only ASCII, so a search for "Émile" would depend on the database.
    connection.create_function("lower", 1, lambda text: text and text.lower(), deterministic=True)
