"""What an upgrade has to work out about a challenge that an earlier version stored."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from app.models.challenges import Phase
from tests.deployment.keep_data_folder import KEPT
from tests.deployment.remote import installed
from tests.harness.data import write_dataset


@pytest.mark.parametrize(
    ("day", "action", "detail", "is_afterwards"),
    [
        (1, "leaderboard.published", "open", False),
        (3, "leaderboard.published", "open", True),
        (3, "leaderboard.published", "other", False),
        (3, "phase.changed", "open: leaderboard: default → public", True),
    ],
)
def test_a_publication_after_the_deadline_is_found(tmp_path, day, action, detail, is_afterwards):
    shutil.unpack_archive(KEPT / "schema-0008.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / "fera.sqlite")) as old, old:
        old.execute("UPDATE phases SET leaderboard = 'public', closes_at = '2031-01-02 00:00:00'")
        old.execute(
            "INSERT INTO audit_events (at, action, detail, challenge_id) VALUES (?, ?, ?, 1)",
            (f"2031-01-0{day} 00:00:00", action, detail),
        )
    with installed(tmp_path) as portal, portal.site.session() as db:
        assert db.find(Phase, 1).is_published_afterwards == is_afterwards


def test_a_training_set_of_version_1_is_replaced_only_after_a_question(tmp_path):
    shutil.unpack_archive(KEPT / "schema-0002.zip", tmp_path)
    folder = write_dataset(tmp_path / "set")
    with installed(tmp_path) as portal:
        assert "its labels or subjects may differ" in portal.command("import", folder).stderr
        assert portal.command("import", folder, "--yes").exit_code == 0
        assert "Nothing was changed" in portal.command("import", folder).stdout
