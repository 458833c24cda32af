"""Grants that were spent before the upgrade are not offered again."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.submissions.standing import standing_of
from tests.deployment.keep_data_folder import KEPT
from tests.deployment.remote import installed

GRANT = "INSERT INTO grants (user_id, round_id, ends_at) VALUES (?, ?, ?)"


@pytest.mark.parametrize("ends_at", [None, "2199-01-01 00:00:00.000000"])
@pytest.mark.parametrize(("limit", "left"), [(0, 1), (1, 2)])
def test_a_submission_beyond_the_limit_has_spent_a_grant(tmp_path, ends_at, limit, left):
    shutil.unpack_archive(KEPT / "schema-0008.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / "fera.sqlite")) as old, old:
        entrants = old.execute("SELECT user_id, round_id FROM attempts WHERE id <= 3").fetchall()
        old.execute("DELETE FROM grants")
        old.execute("UPDATE phases SET attempts = ?", [limit])
        old.executemany(GRANT, [(*each, ends_at) for each in entrants * 2])
    with installed(tmp_path) as portal, portal.site.session() as db:
        standings = [standing_of(db, Actor(user), round_by_id(db, id_)) for user, id_ in entrants]
        assert [each.left for each in standings] == [left] * 3
        assert {bool(each.entrant.team_id) for each in standings} == {False, True}
