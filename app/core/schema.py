"""Brings a database up to this version's schema."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, inspect
from sqlalchemy.exc import OperationalError

from app.core.engine import begin
from app.core.errors import Conflict

if TYPE_CHECKING:
    from alembic.config import Config

_PACKAGE = Path(__file__).parent.parent
# Inside the package in a wheel, beside it in a checkout.
MIGRATIONS = next(
    folder / "migrations"
    for folder in (_PACKAGE, _PACKAGE.parent)
    if (folder / "migrations").is_dir()
)
VERSIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
_MIGRATION_LOCK = 2011


def migrate(engine: Engine) -> None:
    """Upgrades the schema. Of processes that start together, one does so and the others wait."""
    with engine.connect() as connection:
        if _version(connection) == VERSIONS[-1]:
            return
        # Alembic is large, and a running server has no use for it.
        from alembic import command

        alone = _alone_on_sqlite if engine.dialect.name == "sqlite" else _alone_on_postgresql
        with alone(connection):
            _version(connection)  # whoever went first may have been a newer version
            command.upgrade(alembic_config(connection), "head")
        connection.commit()


@contextmanager
def _alone_on_postgresql(connection: Connection) -> Iterator[None]:
    begin(connection)
    connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
    yield


@contextmanager
def _alone_on_sqlite(connection: Connection) -> Iterator[None]:
    _use_write_ahead_log(connection)
    # SQLite alters a table by dropping and rebuilding it, and the drop would cascade.
    connection.detach()
    connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
    begin(connection)
    yield
    if broken := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
        raise Conflict(f"Migrating would leave orphans in `{broken[0]}`. Nothing was changed.")


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def _version(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    version: str | None = connection.exec_driver_sql("SELECT * FROM alembic_version").scalar()
    if version and version not in VERSIONS:
        raise Conflict(
            f"This database (schema {version}) was written by a newer fera-portal than this one "
            f"(schema {VERSIONS[-1]}). Upgrade fera-portal. Nothing was changed."
        )
    return version


def _use_write_ahead_log(connection: Connection) -> None:
    # This one statement ignores SQLite's busy timeout when two processes run it at once.
    for tries_left in reversed(range(100)):
        try:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            return
        except OperationalError:
            if not tries_left:
                raise
            time.sleep(0.05)
