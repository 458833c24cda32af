"""An upgrade learns from the audit log what version 1.0 did not record with its entries."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from app.models.submissions import Attempt, Submission
from tests.deployment.keep_data_folder import KEPT
from tests.deployment.remote import installed


def test_the_audit_log_tells_who_shared_a_team(tmp_path):
    shutil.unpack_archive(KEPT / "schema-0002.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / "fera.sqlite")) as old, old:
        (sender,) = old.execute("SELECT user_id FROM submissions WHERE id = 3").fetchone()
        mate, stranger = 1, 4
        for action, actor, user in (
            ("team.joined", mate, None),
            ("team.left", mate, sender),
            ("team.joined", stranger, None),
        ):
            old.execute(
                "INSERT INTO audit_events (at, action, detail, actor_id, user_id, challenge_id) "
                "VALUES ('2030-03-01 00:00:00', ?, 'team 1', ?, ?, 1)",
                (action, actor, user),
            )
        old.executemany(
            "INSERT INTO attempts (user_id, phase_id, track_id, number, submission_id) "
            "SELECT ?, phase_id, track_id, 1, id FROM submissions WHERE id = 3",
            [(mate,), (stranger,)],
        )
    with installed(tmp_path) as portal, portal.site.session() as db:
        charged = select(Attempt.user_id, Attempt.is_readable).filter_by(submission_id=3)
        assert dict(db.execute(charged).all()) == {sender: True, mate: True, stranger: False}


@pytest.mark.parametrize(
    ("history", "is_withdrawn"),
    [
        (["withdrawn", "disqualified"], True),
        (["withdrawn", "disqualified", "disqualified"], True),
        (["withdrawn", "restored", "disqualified"], False),
        (["disqualified"], False),
    ],
)
def test_the_audit_log_tells_which_disqualified_entry_was_withdrawn(
    tmp_path, history, is_withdrawn
):
    shutil.unpack_archive(KEPT / "schema-0002.zip", tmp_path)
    events = [(verb, "#3 Late" if verb == "disqualified" else "#3") for verb in history]
    with closing(sqlite3.connect(tmp_path / "data" / "fera.sqlite")) as old, old:
        old.execute("UPDATE submissions SET status = 'disqualified' WHERE id = 3")
        old.executemany(
            "INSERT INTO audit_events (at, action, detail) "
            "VALUES ('2030-03-01 00:00:00', 'submission.' || ?, ?)",
            [*events, ("withdrawn", "#30")],
        )
    with installed(tmp_path) as portal, portal.site.session() as db:
        assert db.find(Submission, 3).is_withdrawn == is_withdrawn
