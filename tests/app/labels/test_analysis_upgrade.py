"""Whoever could see the full analysis under version 1.0 counts as having seen it."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from app.accounts.tokens import create_token
from app.core.actor import COMMAND_LINE
from tests.app.teams.steps import set_phase
from tests.deployment.keep_data_folder import KEPT
from tests.deployment.remote import installed
from tests.harness.data import emotions

FIRST = 2  # the id of a user with one entry for emotions, which ranks second
CLOSED = "UPDATE phases SET closes_at = '2021-01-01 00:00:00.000000', leaderboard = 'public'"
FINAL = "UPDATE phases SET finalised_at = '2021-01-02 00:00:00.000000'"
PROMOTED = f"UPDATE users SET is_organiser = 1 WHERE id = {FIRST}"


def upgraded(folder, *statements):
    shutil.unpack_archive(KEPT / "schema-0002.zip", folder)
    with closing(sqlite3.connect(folder / "data" / "fera.sqlite")) as old, old:
        for statement in statements:
            old.execute(statement)
    return installed(folder)


def ranks(portal):
    return [entry["rank"] for entry in portal.guest().board()["entries"]]


@pytest.mark.parametrize(
    ("statement", "has_seen"),
    [
        ("UPDATE phases SET attempts = 2", False),
        ("UPDATE phases SET attempts = 1", True),
        ("UPDATE phases SET attempts = 1, feedback = 'score'", False),
        ("UPDATE phases SET feedback = 'full'", True),
        (CLOSED, True),
        (CLOSED.replace("2021", "2199"), False),
    ],
)
def test_ranks_stay_and_the_next_submission_depends_on_what_was_visible(
    tmp_path, statement, has_seen
):
    with upgraded(tmp_path, statement) as portal:
        person = portal.guest()
        with portal.site.session() as db:
            person.token = create_token(db, COMMAND_LINE, FIRST, "test")
        assert ranks(portal) == [1, 2]
        assert (person.submissions()[0]["feedback"] == "everything") == has_seen
        set_phase(portal, "open", attempts=5, feedback="rationed", closes_at=None)
        assert person.submit(emotions(0)).status_code == (409 if has_seen else 201)


@pytest.mark.parametrize(("more", "wanted"), [((), [1, None]), ((CLOSED, FINAL), [1, 2])])
def test_an_organisers_entry_loses_its_rank_unless_that_is_final(tmp_path, more, wanted):
    with upgraded(tmp_path, PROMOTED, *more) as portal:
        assert ranks(portal) == wanted


def test_whoever_had_been_an_organiser_takes_no_rank(tmp_path):
    demoted = (
        "INSERT INTO audit_events (at, action, detail, user_id) "
        f"VALUES ('2021-01-01 00:00:00', 'account.demote', '', {FIRST})"
    )
    with upgraded(tmp_path, demoted) as portal:
        person = portal.guest()
        with portal.site.session() as db:
            person.token = create_token(db, COMMAND_LINE, FIRST, "test")
        assert ranks(portal) == [1, None]
        assert "been an organiser" in person.submit(emotions(0)).json()["detail"]
