"""Opening a database: empty, contended, too new, or oddly named."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Column, MetaData, Text, inspect
from sqlalchemy.exc import IntegrityError

from app.core import schema
from app.core.errors import Conflict
from app.operations.tables import METADATA
from tests.deployment.remote import installed
from tests.harness.data import emotions
from tests.harness.servers import fera, free_port

# Everything is imported before the start signal, so that the processes really do collide.
OPEN_ON_SIGNAL = """
import sys, alembic.command, psycopg, app.operations.tables
from app.core.site import Settings, Site
print("ready", flush=True)
sys.stdin.read()
print(Site(Settings()).revision())
"""


def sql(portal, statement):
    with portal.site.engine.connect() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def drift(portal, metadata):
    with portal.site.engine.connect() as connection:
        return compare_metadata(MigrationContext.configure(connection), metadata)


@pytest.mark.slow
def test_processes_starting_together_migrate_once(tmp_path, database_url):
    settings = {"FERA_DATA_DIR": str(tmp_path / "data"), "FERA_DATABASE_URL": database_url or ""}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-c", OPEN_ON_SIGNAL]
    with ExitStack() as stack:
        starters = [
            stack.enter_context(subprocess.Popen(command, env=os.environ | settings, **pipes))
            for _ in range(3)
        ]
        assert [each.stdout.readline() for each in starters] == [b"ready\n"] * 3
        for each in starters:
            each.stdin.close()
        assert [each.stdout.read() for each in starters] == [b"0\n"] * 3
    with installed(tmp_path, database_url) as portal:
        assert sql(portal, "SELECT * FROM alembic_version") == [(schema.VERSIONS[-1],)]
        assert len(sql(portal, "SELECT * FROM revision")) == 1


def test_a_newer_database_is_refused(empty_portal):
    sql(empty_portal, "UPDATE alembic_version SET version_num = '9999'")
    refused = fera("serve", "--port", free_port(), environment=empty_portal.environment)
    assert refused.returncode == 1
    assert refused.stderr.startswith("This database (schema 9999) was written by a newer")
    assert sql(empty_portal, "SELECT * FROM alembic_version") == [("9999",)]


def test_the_migrations_build_what_the_models_describe(empty_portal):
    assert drift(empty_portal, METADATA) == []
    drifted = MetaData(naming_convention=METADATA.naming_convention)
    for table in METADATA.sorted_tables:
        table.to_metadata(drifted)
    drifted.tables["users"].append_column(Column("forgotten", Text))
    assert [change[0] for change in drift(empty_portal, drifted)] == ["add_column"]


def test_no_model_is_left_out_of_migrations_and_backups():
    """Here the whole application is loaded. There, only what `operations.tables` names."""
    listing = "from app.operations.tables import METADATA; print(*METADATA.tables)"
    named = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert set(named) == set(METADATA.tables)


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    def add(*statements):
        folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "100% migrations")
        header = f"revision, down_revision = '9000', '{schema.VERSIONS[-1]}'"
        lines = [header, "import sqlalchemy as sa", "from alembic import op", "def upgrade():"]
        lines += [f"    {statement}" for statement in statements]
        (folder / "versions" / "9000_next.py").write_text("\n".join(lines))
        monkeypatch.setattr(schema, "MIGRATIONS", folder)
        monkeypatch.setattr(schema, "VERSIONS", [*schema.VERSIONS, "9000"])

    return add


def test_altering_a_table_keeps_the_rows_that_point_to_it(portal, add_migration):
    person = portal.person("a")
    receipt = person.scored(emotions(3))
    add_migration(
        "with op.batch_alter_table('test_sets') as table:",
        "    table.alter_column('manifest_digest', existing_type=sa.Text(), nullable=True)",
    )
    portal.close()
    portal.restart()
    assert sql(portal, "SELECT * FROM alembic_version") == [("9000",)]
    assert person.scored(emotions(2))["id"] == receipt["id"] + 1
    with pytest.raises(IntegrityError):
        sql(portal, "DELETE FROM users")


def test_a_migration_that_fails_changes_nothing(portal, add_migration):
    portal.person("a").scored(emotions(3))
    before = sql(portal, "SELECT * FROM alembic_version")
    add_migration("op.execute('CREATE TABLE half (id int)')", "op.execute('DELETE FROM files')")
    with pytest.raises((Conflict, IntegrityError)):
        schema.migrate(portal.site.engine)
    assert sql(portal, "SELECT * FROM alembic_version") == before
    assert sql(portal, "SELECT id FROM files")
    assert not inspect(portal.site.engine).has_table("half")


def test_a_percent_sign_in_the_address_or_the_folder(tmp_path, database_url):
    folder = tmp_path / "100%41 sure?"
    url = database_url and f"{database_url}?application_name=100%25%20fera"
    with installed(folder, url) as portal:
        assert portal.load().person("a").scored(emotions(0))["result"]["score"] == 1
        if url:
            assert sql(portal, "SHOW application_name") == [("100% fera",)]
        else:
            assert (folder / "data" / "fera.sqlite").stat().st_size
