"""A board reads only the rows that a write has added, yet equals one that is read afresh."""

import re
from datetime import timedelta

from sqlalchemy import event

from app.challenges.rounds import get_round
from app.core.actor import COMMAND_LINE
from app.core.revision import OF_ENTRIES
from app.leaderboard import rows
from app.leaderboard.board import get_board
from app.leaderboard.ranking import build_board
from app.models.submissions import Attempt, Submission
from app.models.teams import Membership
from tests.app.leaderboard.test_entrants import ORGANISERS, working_at
from tests.app.teams.steps import form_team
from tests.harness.data import emotions
from tests.harness.portal import PASSWORD

TRACK = "/admin/c/fera2011/tracks/emotion"


def emotion_round(db):
    return get_round(db, COMMAND_LINE, "fera2011", "emotion", None)


def checked_board(portal):
    with portal.site.session() as db:
        round_ = emotion_round(db)
        kept = get_board(db, COMMAND_LINE, round_)
        fresh = build_board(db, round_, round_.label_version, "organiser", "whole")
    assert (kept, kept.entries) == (fresh, fresh.entries)
    return kept


def test_every_kind_of_write_shows(portal):
    a, b, c = (working_at(portal, name, f"Lab {name}") for name in "abc")
    admin = portal.organiser()

    def upload_that_arrived_earlier():
        portal.now -= timedelta(seconds=1)
        b.scored(emotions(5))

    writes = [
        lambda: a.scored(emotions(5)),
        upload_that_arrived_earlier,
        lambda: c.scored(emotions(1)),
        lambda: a.scored(emotions(2)),
        lambda: a.api("PATCH", "tracks/emotion/submissions/4", json={"method": "Net"}),
        lambda: a.api("POST", "tracks/emotion/submissions/4/withdraw"),
        lambda: a.do("/account/profile", name="Ada", institution="Delft", country="Somewhere"),
        lambda: form_team(b, c),
        lambda: b.api("PATCH", "team", json={"name": "Renamed"}),
        lambda: admin.do("/submissions/3/status/disqualified", reason="Copied"),
        lambda: admin.do(f"{TRACK}/references", {"file": ("p.zip", emotions(3))}, name="LBP"),
        lambda: admin.do(f"{TRACK}/references/5/remove"),
        lambda: admin.do(ORGANISERS, email=b.email),
        lambda: a.do("/account/delete", password=PASSWORD),
    ]
    portal.now += timedelta(seconds=1)
    before = checked_board(portal)
    for number, write in enumerate(writes):
        write()
        after = checked_board(portal)
        assert after != before, number
        before = after


def test_an_owner_who_is_added_to_an_old_entry_shows(portal):
    a, b, c = (working_at(portal, name, f"Lab {name}") for name in "abc")
    a.scored(emotions(1))
    form_team(a)

    def add(table, person):
        with portal.site.session() as db, db.writing():
            entry = db.find(Submission, 1)
            if table is Attempt:
                place = {"round_id": entry.round_id, "number": 1, "submission_id": entry.id}
            else:
                place = {"challenge_id": emotion_round(db).challenge.id, "team_id": entry.team_id}
            db.add(table(user_id=person.id, **place))
        return checked_board(portal).ranked[0].institution

    assert [add(Membership, b), add(Attempt, b)] == ["Lab a", "Lab a; Lab b"]
    assert [add(Attempt, c), add(Membership, c)] == ["Lab a; Lab b", "Lab a; Lab b; Lab c"]


def test_an_upload_makes_the_board_read_that_submission_alone(portal, monkeypatch):
    a, b, read, firsts = portal.person("a"), portal.person("b"), rows._read, []
    form_team(a)
    monkeypatch.setattr(rows, "_read", lambda *given: firsts.append(given[-1]) or read(*given))
    for number, person in enumerate((a, b, a)):
        person.scored(emotions(number))
        person.board()
    assert firsts == [0, 2, 3]


def test_scores_under_a_waiting_label_version_make_the_board_read_nothing(portal, monkeypatch):
    person, read, found = portal.person("a"), rows._read, []
    person.scored(emotions(0))
    organiser = portal.organiser()
    person.board()
    organiser.post("/admin/c/fera2011/data/emotion", {"test": ("labels.zip", emotions(40))})
    monkeypatch.setattr(rows, "_read", lambda *given: found.append(read(*given)) or found[-1])
    person.board()
    assert found == [[]]


def test_edits_are_counted_in_every_table_that_rows_are_read_from(portal):
    statements = []
    with portal.site.session() as db:
        round_ = emotion_round(db)
        event.listen(db.connection(), "before_cursor_execute", lambda *a: statements.append(a[2]))
        for finalised_at in (None, db.now):
            round_.phase.finalised_at = finalised_at
            rows._read(db, round_, 1, "private", 0)
    assert set(re.findall(r"(?:FROM|JOIN) (\w+)", " ".join(statements))) == OF_ENTRIES
