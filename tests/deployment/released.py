"""Opens what a released version stored, in each way that an organiser can bring it along."""

import shutil
from contextlib import closing, contextmanager

import pytest
from alembic import command
from sqlalchemy import MetaData, func, select

from app.core.engine import begin, connect, sqlite_url
from app.core.schema import alembic_config
from app.operations.restore import restore
from tests.harness.portal import Portal

either_source = pytest.mark.parametrize("source", ["folder", "backup"])


@contextmanager
def opened(folder, source, database_url, now=None):
    """Yields a portal on an unpacked archive's `data`, or one restored from its `backup.zip`."""
    if source == "backup":
        shutil.rmtree(folder / "data")
    elif database_url:
        _copy_at_old_schema(folder / "data" / "fera.sqlite", database_url)
    with closing(Portal(folder, database_url, now)) as portal:
        if source == "backup":
            restore(portal.site, folder / "backup.zip")
        yield portal


def _copy_at_old_schema(database, url):
    old, new, tables = connect(sqlite_url(database)), connect(url), MetaData()
    with old.connect() as source, new.connect() as target:
        begin(target)
        version = source.exec_driver_sql("SELECT * FROM alembic_version").scalar()
        command.upgrade(alembic_config(target), version)
        tables.reflect(source)
        for table in tables.sorted_tables:
            rows = source.execute(select(table)).mappings().all()
            if rows and table.name not in ("alembic_version", "revision"):
                target.execute(table.insert(), [dict(row) for row in rows])
                sequence = func.pg_get_serial_sequence(table.name, "id")
                target.execute(select(func.setval(sequence, max(row["id"] for row in rows))))
        target.commit()
    old.dispose()
    new.dispose()
