"""A fresh database of either kind."""

import os
import secrets
from contextlib import contextmanager

from sqlalchemy import make_url

from app.core.engine import connect
from tests.support import require


@contextmanager
def fresh_database(kind, template=None):
    """Yields FERA_DATABASE_URL, which is None for the default SQLite.

    `template` is the address of a PostgreSQL database to copy.
    """
    if kind == "sqlite":
        yield None
        return
    server = os.environ.get("TEST_POSTGRES_URL")
    require(server, "TEST_POSTGRES_URL names no PostgreSQL server")
    name, engine = f"fera_{secrets.token_hex(6)}", connect(server)
    with engine.connect() as connection:
        original = make_url(template).database if template else "DEFAULT"
        connection.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE {original}")
        try:
            yield make_url(server).set(database=name).render_as_string(hide_password=False)
        finally:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()
