"""What version 2.0 served and kept is brought under the same rules."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from app.datasets.known_sets import served_sets
from tests.deployment.keep_data_folder import KEPT
from tests.deployment.remote import installed

DOWNLOAD = """
INSERT INTO audit_events (at, action, detail, actor_id, challenge_id)
SELECT '2030-03-01', 'data.downloaded', ?, id, 1 FROM users WHERE email = ?
"""


@pytest.fixture
def change(tmp_path):
    shutil.unpack_archive(KEPT / "schema-0008.zip", tmp_path)

    def change(statement, *values):
        with closing(sqlite3.connect(tmp_path / "data/fera.sqlite")) as database, database:
            assert database.execute(statement, values).rowcount

    return change


def names_in(portal):
    return portal.organiser("new").get("/admin/c/lab/data/mood/names.csv")


def test_downloads_on_record_count_as_served_and_names_lose_their_labels(change, tmp_path):
    change(DOWNLOAD, "fera2011-emotion-train.zip (in part)", "first@example.org")
    change(DOWNLOAD, "fera2011-au-train.zip", "chair@example.org")
    with installed(tmp_path) as portal, portal.site.session() as db:
        (served,) = served_sets(db)
        assert served.title == "the emotion training set of fera2011"
        assert ("joy" in served.classes, len(served.videos["train_001"]["hashes"])) == (True, 1)
        header, *rows = names_in(portal).content.decode("utf-8-sig").split()
        assert (header, len(rows)) == ("video,file,subject,split", 12)
        assert {row.count(",") for row in rows} == {3}


def test_names_of_data_that_was_replaced_are_withdrawn(change, tmp_path):
    change("UPDATE label_versions SET subjects = replace(subjects, '\"s', '\"other')")
    with installed(tmp_path) as portal:
        assert names_in(portal).status_code == 404
