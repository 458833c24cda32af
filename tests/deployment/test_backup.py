"""Backing up, restoring, and what each refuses."""

import hashlib
import os
import random
import shutil
import sqlite3
import subprocess
import sys
import tracemalloc
from contextlib import closing

import pytest
from sqlalchemy import select, update

from app.core.errors import Conflict, Invalid
from app.core.files import StoredFile
from app.models.submissions import Submission
from app.operations.backup import back_up
from app.operations.copying import TRANSIENT
from app.operations.restore import restore
from tests.deployment.load import Load, essence
from tests.deployment.populate import boards_of, populate, rows_of
from tests.deployment.remote import MANY_ATTEMPTS, environment_of, faults_of, installed, serve
from tests.harness.data import PDF, emotions, files_in, zip_of
from tests.harness.databases import fresh_database
from tests.harness.portal import Person
from tests.harness.servers import fera

KINDS = ("sqlite", "postgres")
DIE_DURING_A_BACKUP = """
import os, pathlib, sys
from app.core.site import Settings, Site
from app.operations import backup
backup.{step} = lambda *_: os._exit(9)
backup.back_up(Site(Settings()), pathlib.Path(sys.argv[1]))
"""


def moved(person, portal):
    """With the token and the login from the old installation."""
    again = Person(portal)
    again.token, again.http.cookies = person.token, person.http.cookies
    return again


def lasting_rows(portal):
    return {name: rows for name, rows in rows_of(portal).items() if name not in TRANSIENT}


def stored_files(portal):
    return sorted((portal.settings.data_dir / "files").iterdir())


@pytest.mark.slow
def test_a_backup_under_load_is_one_instant(tmp_path, database_url):
    backup = tmp_path / "backup.zip"
    with installed(tmp_path, database_url) as portal, serve(portal.load(MANY_ATTEMPTS)) as server:
        load = Load(portal, server.url, people=3)
        with load.running():
            load.wait_for_receipts(9)
            before = load.acknowledged
            taken = fera("admin", "backup", backup, environment=environment_of(portal))
            load.wait_for_receipts(6)
        assert (taken.returncode, load.failures) == (0, []), taken.stderr
    assert backup.stat().st_mode & 0o777 == 0o600
    for kind in KINDS:
        with fresh_database(kind) as url, installed(tmp_path / kind, url) as new:
            restore(new.site, backup)
            assert faults_of(new) == []
            assert_is_an_instant_of(load, new, before)
            assert moved(load.uploaders[0].person, new).scored(emotions(0))["result"]["score"] == 1
            assert new.guest().ranking()[0] == (1, "p0")


def assert_is_an_instant_of(load, portal, at_least):
    """Ids count up in commit order, so an instant is every submission up to some id."""
    last = len(rows_of(portal)["submissions"])
    assert at_least <= last < load.acknowledged
    best = {}
    for number, uploader in enumerate(load.uploaders):
        person = moved(uploader.person, portal)
        wanted = [receipt for receipt in uploader.receipts if receipt["id"] <= last]
        assert list(map(essence, person.submissions())) == list(map(essence, wanted))
        for receipt in wanted[:1] + wanted[-1:]:
            content = person.get(f"/submissions/{receipt['id']}/file").content
            assert hashlib.sha256(content).hexdigest() == receipt["sha256"]
            best[f"p{number}"] = max(each["result"]["score"] for each in wanted)
    assert {entry["name"]: entry["score"] for entry in portal.guest().board()["entries"]} == best


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    with installed(tmp_path_factory.mktemp("original")) as portal:
        back_up(populate(portal).site, portal.folder / "backup.zip")
        yield portal


@pytest.fixture
def backup(original):
    return original.folder / "backup.zip"


def test_every_row_survives_moving_up_and_back(tmp_path, original, backup, storage_url):
    again = tmp_path / "again.zip"
    with (
        fresh_database("postgres") as url,
        installed(tmp_path / "up", url, storage_url=storage_url) as up,
        installed(tmp_path / "back") as back,
    ):
        restored = fera("admin", "restore", backup, environment=environment_of(up))
        assert restored.returncode == 0, restored.stderr
        assert (
            restored.stdout == f"Restored the database and {len(stored_files(original))} files.\n"
        )
        back_up(up.site, again)
        restore(back.site, again)
        assert [table for table, rows in lasting_rows(original).items() if not rows] == []
        for portal in (up, back):
            assert lasting_rows(portal) == lasting_rows(original)
            assert boards_of(portal) == boards_of(original)
            assert faults_of(portal) == []
            assert portal.person("new").scored(emotions(1))["attempt"] == 1


def test_files_already_in_place_are_left_alone_and_partial_ones_replaced(
    tmp_path, original, backup
):
    whole, partial = stored_files(original)[:2]
    with installed(tmp_path) as portal:
        folder = portal.settings.data_dir / "files"
        (folder / whole.name).hardlink_to(whole)
        (folder / partial.name).write_bytes(partial.read_bytes()[:5])
        restore(portal.site, backup)
        assert (folder / whole.name).samefile(whole)
        assert faults_of(portal) == []


def test_an_installation_in_use_is_not_overwritten(empty_portal, backup):
    empty_portal.person("a")
    before = rows_of(empty_portal)
    with pytest.raises(Conflict, match="not empty"):
        restore(empty_portal.site, backup)
    assert (rows_of(empty_portal), stored_files(empty_portal)) == (before, [])


def damaged(content):
    entries = files_in(content)
    a_file = next(name for name in entries if name.startswith("files/"))
    yield b""
    yield content[: len(content) // 2]
    yield content[100:]
    yield zip_of({"notes.txt": "not a backup"})
    yield zip_of({name: entry for name, entry in entries.items() if name != a_file})
    yield zip_of(entries | {a_file: b"other bytes"})
    for database in (b"", b"no database" * 100, entries["database.sqlite"][:50_000]):
        yield zip_of(entries | {"database.sqlite": database})


def test_a_damaged_backup_is_refused_whole(tmp_path, backup):
    with installed(tmp_path) as portal:
        for content in damaged(backup.read_bytes()):
            (tmp_path / "bad.zip").write_bytes(content)
            with pytest.raises(Invalid, match="not a whole fera-portal backup"):
                restore(portal.site, tmp_path / "bad.zip")
            assert not stored_files(portal)
        assert restore(portal.site, backup)


def test_a_flipped_byte_is_refused_or_harmless(tmp_path, original, backup):
    content, chance, refused = backup.read_bytes(), random.Random(5), 0
    directory = content.rindex(b"PK\x01\x02")
    # Anywhere, then each field of the database's entry in the zip's directory.
    places = chance.sample(range(len(content)), 10) + list(range(directory + 6, directory + 46, 2))
    with installed(tmp_path) as portal:
        for place in places:
            flipped = content[:place] + bytes([content[place] ^ 0x0D]) + content[place + 1 :]
            (tmp_path / "bad.zip").write_bytes(flipped)
            try:
                restore(portal.site, tmp_path / "bad.zip")
            except Invalid:
                refused += 1
                continue
            assert lasting_rows(portal) == lasting_rows(original)
            portal.close()
            shutil.rmtree(portal.settings.data_dir)
            portal.restart()
    assert refused >= 10


def test_a_backup_from_a_newer_version_is_refused(tmp_path, backup):
    entries, database = files_in(backup.read_bytes()), tmp_path / "database.sqlite"
    database.write_bytes(entries[database.name])
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    (tmp_path / "newer.zip").write_bytes(zip_of(entries | {database.name: database.read_bytes()}))
    with installed(tmp_path) as portal, pytest.raises(Conflict, match="newer fera-portal"):
        restore(portal.site, tmp_path / "newer.zip")


def test_files_erased_during_a_backup_do_not_spoil_it(portal, tmp_path, monkeypatch):
    person, read, reads = portal.person("a"), portal.site.store.read, []

    def replace_paper():
        person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="A paper")

    def read_while_papers_change(key):
        reads.append(key)
        if len(reads) <= 8:
            replace_paper()
        return read(key)

    replace_paper()
    monkeypatch.setattr(portal.site.store, "read", read_while_papers_change)
    assert back_up(portal.site, tmp_path / "backup.zip") == len(stored_files(portal))
    assert len(reads) == len(set(reads))
    with installed(tmp_path / "new") as new:
        restore(new.site, tmp_path / "backup.zip")
        assert faults_of(new) == []


def test_a_good_backup_is_never_replaced_by_a_bad_one(tmp_path, backup):
    target = tmp_path / "nightly.zip"
    target.write_bytes(b"last night's")
    with installed(tmp_path) as portal:
        for old_or_new in (target, tmp_path / "tonight.zip"):
            with pytest.raises(Conflict, match="installation is empty"):
                back_up(portal.site, old_or_new)
        restore(portal.site, backup)
        file = stored_files(portal)[0]
        file.write_bytes(b"rot")
        with pytest.raises(Conflict, match=f"{file.name} is damaged"):
            back_up(portal.site, target)
        file.unlink()
        with pytest.raises(Conflict, match=f"{file.name} is missing"):
            back_up(portal.site, target)
    assert target.read_bytes() == b"last night's"
    assert {path.name for path in tmp_path.iterdir()} == {"data", target.name}


@pytest.mark.slow
@pytest.mark.parametrize("step", ["add_file", "shutil.copyfileobj"])
def test_a_killed_backup_leaves_nothing(tmp_path, original, step):
    before = list(original.site.scratch.iterdir())
    command = [sys.executable, "-c", DIE_DURING_A_BACKUP.format(step=step), tmp_path / "backup.zip"]
    assert subprocess.run(command, env=os.environ | original.environment).returncode == 9
    assert [*tmp_path.iterdir(), *original.site.scratch.iterdir()] == before


def test_where_files_need_a_name_the_next_backup_removes_what_was_left(
    tmp_path, original, monkeypatch
):
    monkeypatch.delattr(os, "O_TMPFILE")
    (tmp_path / ".fera-backup-x").mkdir()
    abandoned = ("a.zip.1.fera-unfinished", ".fera-backup-x/database.sqlite", ".fera-backup-x")
    for name in (*abandoned, "older.zip"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    (tmp_path / "running.zip.2.fera-unfinished").touch()
    back_up(original.site, tmp_path / "backup.zip")
    kept = {"backup.zip", "older.zip", "running.zip.2.fera-unfinished"}
    assert {path.name for path in tmp_path.iterdir()} == kept
    assert "database.sqlite" in files_in((tmp_path / "backup.zip").read_bytes())


def test_large_rows_are_copied_a_few_at_a_time(tmp_path, portal, database_url):
    for number in range(12):
        portal.person(f"p{number}").scored(emotions(number))
    large, is_parsed = 3 * 2**20, StoredFile.id.in_(select(Submission.predictions_file_id))
    with portal.site.session() as db, db.writing():
        db.execute(update(StoredFile).where(is_parsed).values(content=bytes(large)))
    with installed(tmp_path / "new") as new:
        tracemalloc.start()
        try:
            back_up(portal.site, tmp_path / "backup.zip")
            restore(new.site, tmp_path / "backup.zip")
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert peak < 6 * large
