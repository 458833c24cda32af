"""Makes thousands of small installations cheap in the tests' own process.

Servers and commands in other processes take none of these shortcuts.
"""

import os
import sqlite3
from pathlib import Path

from argon2 import PasswordHasher
from sqlalchemy import Engine, event
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.pool import Pool
from sqlalchemy.util import LRUCache

from app.accounts import passwords
from app.core import schema, site
from app.core.engine import empty_log
from app.operations import copying


def take_shortcuts():
    passwords._hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
    _skip_syncing_to_disk()
    _compile_each_statement_once()
    _migrate_an_empty_sqlite_file_once()


def _skip_syncing_to_disk():
    os.fsync = lambda _descriptor: None

    @event.listens_for(Pool, "checkout")
    def stop_syncing(connection, record, _proxy):
        if isinstance(connection, sqlite3.Connection) and not record.info.get("is_unsynced"):
            connection.execute("PRAGMA synchronous = OFF")
            record.info["is_unsynced"] = True


def _compile_each_statement_once():
    """SQLAlchemy caches by engine and by its dialect object, and each test has new ones."""
    DefaultDialect.__eq__ = lambda self, other: type(self) is type(other)
    DefaultDialect.__hash__ = lambda self: hash(type(self))
    compiled = LRUCache(5000)

    @event.listens_for(Engine, "engine_connect")
    def share_statements(connection):
        connection.execution_options(compiled_cache=compiled)


def _migrate_an_empty_sqlite_file_once():
    migrated = {}

    def migrate(engine):
        path, version = Path(engine.url.database), schema.VERSIONS[-1]
        is_empty = engine.dialect.name == "sqlite" and not path.stat().st_size
        if is_empty and version in migrated:
            path.write_bytes(migrated[version])
        schema.migrate(engine)
        if is_empty and version not in migrated:
            empty_log(engine)
            migrated[version] = path.read_bytes()

    site.migrate = copying.migrate = migrate
