"""No fault leaves bytes in the store for good, and the sweep never takes a file that is wanted."""

import io
import os
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from app.cli.main import cli
from app.core.actor import COMMAND_LINE
from app.core.errors import Conflict, NeedsConfirmation
from app.core.files import storing
from app.operations.background import tidy
from app.operations.backup import back_up
from app.operations.orphans import find_orphans, sweep_store
from app.operations.restore import restore
from tests.deployment.remote import faults_of, installed
from tests.harness.data import PDF, emotions, enlarged
from tests.harness.portal import PASSWORD

DIE_BEFORE_THE_COMMIT = """
import io, os
from app.core.files import storing
from app.core.site import Settings, Site
with Site(Settings()).session() as db, storing(db, io.BytesIO(b"signed"), "text/plain"):
    os._exit(9)
"""


def keys(portal):
    return set(portal.site.store.keys())


def tidy_after(portal, **time):
    portal.now = datetime.now(UTC) + timedelta(**time)
    tidy(portal.site)


def test_what_a_killed_upload_left_is_swept_after_a_day(portal):
    before = keys(portal)
    command = [sys.executable, "-c", DIE_BEFORE_THE_COMMIT]
    assert subprocess.run(command, env=os.environ | portal.environment).returncode == 9
    tidy_after(portal, hours=23)
    assert len(keys(portal) - before) == 1
    tidy_after(portal, hours=25)
    assert keys(portal) == before


def test_an_upload_in_flight_is_kept_or_refused_but_never_recorded_without_its_bytes(portal):
    before = keys(portal)

    def upload(taking):
        with portal.site.session() as db, storing(db, io.BytesIO(b"1"), "text/plain") as file:
            portal.now += taking
            tidy(portal.site)
            with db.writing():
                return db.insert(file).key

    kept = upload(timedelta(hours=23))
    with pytest.raises(Conflict, match="Send it again"):
        upload(timedelta(hours=25))
    assert (keys(portal), faults_of(portal)) == (before | {kept}, [])


def test_a_failed_delete_is_reported_and_tried_again(portal, monkeypatch):
    person, admin = portal.person("a"), portal.organiser()
    before = keys(portal)
    person.scored(enlarged(emotions(1)))

    def refuse(key):
        raise PermissionError("The store is read-only")

    with monkeypatch.context() as patch:
        patch.setattr(portal.site.store, "delete", refuse)
        refused = person.post("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
        assert "already approved" in refused.text
        person.do("/account/delete", password=PASSWORD)
        tidy(portal.site)
    assert len(keys(portal) - before) == 2
    assert [fault.endswith("The store is read-only") for fault in faults_of(portal)] == [True] * 2
    assert "the store has not deleted 2" in admin.text("/admin")
    assert admin.text("/admin/files").count("The store is read-only") == 2
    tidy(portal.site)
    assert (keys(portal), faults_of(portal)) == (before, [])


def test_only_a_person_deletes_what_another_database_stored(tmp_path, storage_url):
    """Here an old backup is restored beside the running installation, on the same store."""
    with (
        installed(tmp_path / "live", storage_url=storage_url) as live,
        installed(tmp_path / "copy", storage_url=storage_url) as copy,
    ):
        person = live.load().person("a")
        with live.site.session() as db, storing(db, io.BytesIO(b"1"), "text/plain") as file:
            back_up(live.site, tmp_path / "backup.zip")
            with db.writing():
                db.insert(file)
        person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="A paper")
        live.site.store.put("notes.txt", [b"not the portal's"])
        everything = keys(live)
        tidy_after(copy, days=30)
        restore(copy.site, tmp_path / "backup.zip")
        tidy_after(copy, days=30)
        with copy.site.session() as db:
            with pytest.raises(NeedsConfirmation, match="2 of the stored files"):
                sweep_store(db, COMMAND_LINE)
            assert (keys(live), faults_of(live)) == (everything, [])
            assert sweep_store(db, replace(COMMAND_LINE, confirms_all=True))[0] == 2
            assert (find_orphans(db), faults_of(copy)) == ([], [])
        assert "notes.txt" in keys(copy)


def test_verify_counts_orphans_and_sweep_deletes_them_when_told(tmp_path):
    with installed(tmp_path) as portal:
        before = keys(portal.load())
        portal.site.store.put("0" * 32, [b"left by an older version"])

    def admin(*arguments):
        return CliRunner().invoke(cli, ["admin", *arguments], env=portal.environment)

    verified, unasked = admin("verify"), admin("sweep")
    assert (verified.exit_code, "1 of the files" in verified.stderr) == (0, True)
    assert (unasked.exit_code, "--yes" in unasked.stderr) == (1, True)
    assert keys(portal) > before
    assert admin("sweep", "--yes").stdout.endswith("Files deleted: 1.\n")
    assert keys(portal) == before
    (copy,) = portal.settings.data_dir.glob("swept-*.zip")
    assert zipfile.ZipFile(copy).read(f"files/{'0' * 32}") == b"left by an older version"
