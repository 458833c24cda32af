"""What version 1.0 wrote opens whole: its data folder, its backup and its PostgreSQL database.

The archive was written by that version. It holds a final phase and a benchmark, a label fix, a
team, a draft, two deleted accounts of which one has registered again, and mail that is waiting.
"""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest

from tests.app.accounts.steps import register
from tests.deployment.populate import rows_of
from tests.deployment.released import either_source, opened
from tests.deployment.remote import faults_of
from tests.harness.data import PDF, case, emotions
from tests.harness.portal import PASSWORD

ARCHIVE = Path(__file__).parent / "data_folders" / "finished-0002.zip"
# The unconfirmed registration gets a row of its own. A dead link and a deleted name leave the mail.
CHANGES = {"users": 1, "outbox": -2}


@pytest.fixture
def upgraded(tmp_path, source, database_url):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text(encoding="utf-8"))
    with opened(tmp_path, source, database_url, datetime.fromisoformat(expected["now"])) as portal:
        yield portal, expected


def logged_in(portal, handle):
    person = portal.guest()
    if person.do("/login", email=f"{handle}@example.org", password=PASSWORD).url.path.endswith(
        "code"
    ):
        person.do("/login/code", code=portal.code())
    return person


@either_source
def test_everything_is_there_and_works(upgraded):
    portal, expected = upgraded
    rows = rows_of(portal)
    # Parsed predictions become files of their own.
    changes = CHANGES | {"files": len(rows["submissions"]) + len(rows["drafts"])}
    for table in expected["rows"].keys() - {"tallies"}:
        assert len(rows[table]) == expected["rows"][table] + changes.get(table, 0), table
    assert faults_of(portal) == []
    admin, solo, founder = (logged_in(portal, each) for each in ("organiser", "solo", "founder"))
    admin.token, founder.token = expected["tokens"]["organiser"], expected["tokens"]["mate"]
    for place, wanted in expected["boards"].items():
        phase, track = place.split("/")
        entries = admin.board(track, params={"phase": phase})["entries"]
        found = [[entry["rank"], entry["name"], round(entry["score"], 4)] for entry in entries]
        assert found == [[rank, name, round(score, 4)] for rank, name, score in wanted], place
    for submission in rows["submissions"]:
        if not submission.is_reference:
            assert admin.text(f"/submissions/{submission.id}")
    assert "videos of Emotions are withheld until their tags are removed" in admin.text("/admin")
    assert solo.get("/submissions/2/file").content == case("emotion")
    assert admin.get("/papers/1/file").content == PDF
    assert "Mate" in founder.text("/c/fera2011/team")
    assert founder.attempts_left() == 1
    assert founder.text("/drafts/1")
    assert portal.person("new").scored(emotions(0))["attempt"] == 1


@either_source
def test_deleted_accounts_stay_deleted_until_their_address_is_confirmed(upgraded):
    portal, _ = upgraded
    admin, back, gone = logged_in(portal, "organiser"), portal.guest(), portal.guest()
    assert "Private" not in admin.text("/admin/mail")
    assert "back@" not in admin.text("/admin/submissions")
    back.do(portal.mailed_path("back@example.org"), password=PASSWORD)
    assert "back@" in admin.text("/admin/submissions")
    register(gone, "gone@example.org")
    gone.do(portal.mailed_path("gone@example.org"), password=PASSWORD)
    assert "gone@" in admin.text("/admin/submissions")
    portal.guest().do(portal.mailed_path("solo@example.org"), password="seven green lamps")
    assert not any("/reset/" in mail.body for mail in portal.mails("solo@example.org"))
