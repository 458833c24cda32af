"""A team has one paper, whoever comes and goes."""

import shutil
import sqlite3
from contextlib import closing

from sqlalchemy import select

from app.models.papers import Paper
from tests.app.archive.test_archive import ARCHIVE, rows_of
from tests.app.teams.steps import form_team, join
from tests.deployment.keep_data_folder import KEPT
from tests.deployment.remote import installed
from tests.harness.data import PDF, files_in
from tests.harness.portal import PASSWORD


def upload(person, title):
    person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF + title.encode())}, title=title)


def title_for(person):
    return (person.api("GET", "status").json()["paper"] or {}).get("title")


def test_the_paper_stays_with_the_team_when_its_uploader_leaves(portal):
    a, b, outsider = map(portal.person, "abc")
    upload(a, "Draft")
    form_team(a, b)
    assert title_for(b) == "Draft"
    upload(b, "Final")
    b.api("DELETE", "team")
    assert [title_for(each) for each in (a, b, outsider)] == ["Final", None, None]
    assert [each.get("/papers/1/file").status_code for each in (a, b, outsider)] == [200, 404, 404]
    upload(b, "Alone")
    a.api("DELETE", "team")
    assert [title_for(each) for each in (a, b)] == ["Final", "Alone"]


def test_organisers_get_each_teams_one_paper_and_earlier_ones_marked(portal):
    a, b, late = map(portal.person, "abc")
    form_team(a, b)
    upload(a, "Draft")
    upload(b, "Final")
    upload(late, "Own")
    join(a, late)
    organiser = portal.organiser()
    files = files_in(organiser.get(ARCHIVE).content)
    assert {name: content for name, content in files.items() if name.endswith(".pdf")} == {
        "papers/1-Team.pdf": PDF + b"Final",
        "papers/before-joining-a-team/2-c.pdf": PDF + b"Own",
    }
    named = [(row["paper_title"], row["paper"]) for row in rows_of(files["participants.csv"])]
    assert named == [("Final", "papers/1-Team.pdf")] * 3
    listed = organiser.text("/admin/c/fera2011/papers")
    assert "Final Team, sent by b" in listed
    assert "Own from before joining a team" in listed
    late.api("DELETE", "team")
    assert title_for(late) == "Own"


def test_the_paper_goes_with_the_account_of_its_teams_last_member(portal):
    a, b = map(portal.person, "ab")
    form_team(a, b)
    upload(b, "Final")
    b.api("DELETE", "team")
    a.do("/account/delete", password=PASSWORD)
    assert "No papers yet" in portal.organiser().text("/admin/c/fera2011/papers")


def test_the_paper_outlasts_its_uploaders_account_but_not_the_whole_teams(portal):
    a, b, organiser = portal.person("a"), portal.person("b"), portal.organiser()
    form_team(a, b)
    upload(a, "Final")
    a.do("/account/delete", password=PASSWORD)
    assert b.get("/papers/1/file").content == PDF + b"Final"
    assert "Final Team, sent by Deleted account" in organiser.text("/admin/c/fera2011/papers")
    assert files_in(organiser.get(ARCHIVE).content)["papers/1-Team.pdf"] == PDF + b"Final"
    b.do("/account/delete", password=PASSWORD)
    assert "No papers yet" in organiser.text("/admin/c/fera2011/papers")


def test_an_upgrade_gives_each_team_its_members_newest_paper(tmp_path):
    shutil.unpack_archive(KEPT / "schema-0002.zip", tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / "fera.sqlite")) as old, old:
        old.execute("INSERT INTO memberships (user_id, challenge_id, team_id) VALUES (1, 1, 1)")
        old.execute(
            "INSERT INTO papers (user_id, challenge_id, title, file_id, received_at) "
            "SELECT 1, 1, 'Older', file_id, '2020-01-01 00:00:00' FROM papers"
        )
    with installed(tmp_path) as portal, portal.site.session() as db:
        assert db.scalars(select(Paper.team_id).order_by(Paper.id)).all() == [1, None]
