"""A deleted account leaves nothing personal, on either database and either store."""

import io
import re

import pytest

from app.challenges.lookup import get_challenge
from app.core.actor import COMMAND_LINE, Actor
from app.core.errors import Conflict
from app.eula.signing import upload_signed
from app.operations.tables import METADATA
from tests.app.accounts.steps import register
from tests.app.labels.steps import give_up
from tests.app.teams.steps import form_team, join
from tests.deployment.populate import rows_of
from tests.deployment.remote import faults_of, installed
from tests.harness.data import PDF, emotions, enlarged
from tests.harness.portal import PASSWORD


def rows_that_say(portal, word):
    with portal.site.engine.connect() as connection:
        tables = [table for table in METADATA.sorted_tables if table.name != "eula_versions"]
        rows = [row for table in tables for row in connection.execute(table.select())]
    return [row for row in rows if word in str(tuple(row)).lower()]


@pytest.fixture
def portal(request, tmp_path, database_url):
    """On PostgreSQL, with its files in S3."""
    url = request.getfixturevalue("storage_url") if database_url else None
    with installed(tmp_path, database_url, storage_url=url) as portal:
        yield portal.load()


def test_deletion_erases_personal_data_and_returns_no_attempt(portal):
    person, admin = portal.person("hushed", approved=False), portal.organiser()
    host, store = portal.person("host"), portal.site.store
    before, rows = set(store.keys()), rows_of(portal)["files"]
    profile = {"name": "Hushed Name", "institution": "Hushed Lab", "country": "Hushedland"}
    person.do("/account/profile", **profile)
    person.do("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
    admin.do("/admin/agreements/2/approved")
    person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Hushed paper")
    details = {"method": "Hushed method", "code_url": "https://example.org/hushed"}
    person.scored(enlarged(emotions(1)), name="hushed.zip", data=details)
    person.do("/c/fera2011/tracks/emotion/submit", {"file": ("hushed.zip", emotions(2))})
    person.do("/c/fera2011/team", name="Hushed team")
    person.do("/c/fera2011/team/invitations", email=host.email)
    person.do("/account/address", email="hushed@elsewhere.example", password=PASSWORD)
    assert len(set(store.keys()) - before) == 3
    assert len(rows_of(portal)["files"]) == len(rows) + 6
    assert person.post("/account/delete", password="wrong").status_code == 422
    person.do("/account/delete", password=PASSWORD)

    assert rows_that_say(portal, "hushed") == []
    for path in portal.settings.data_dir.glob("fera.sqlite*"):
        assert b"Hushed Name" not in path.read_bytes(), path.name
    assert (set(store.keys()), faults_of(portal)) == (before, [])
    *others, parsed = rows_of(portal)["files"]
    assert (others, parsed.id) == (rows, rows_of(portal)["submissions"][0].predictions_file_id)
    assert person.api("GET", "status").status_code == 401
    assert portal.guest().ranking() == [(1, "Deleted account")]
    again = portal.person("hushed", approved=False)
    assert again.submit(emotions(3)).status_code == 403
    admin.do("/admin/c/fera2011/agreements/paper", email=again.email)
    assert again.attempts_left() == 1
    assert admin.post("/account/delete", password=PASSWORD).status_code == 409


def test_mail_that_says_who_joined_goes_with_them(portal):
    host, person = portal.person("host"), portal.person("a", name="Hushed Name")
    host.do("/c/fera2011/team", name="Hosts")
    host.do("/c/fera2011/team/invitations", email=person.email)
    person.do("/c/fera2011/team/invitations/1/accept")
    assert "Hushed Name" in portal.mails(host.email)[-1].body
    person.do("/account/delete", password=PASSWORD)
    assert rows_that_say(portal, "hushed") == []


def test_mail_that_says_who_saw_the_analysis_goes_with_them(portal):
    person = portal.person("a", name="Hushed Name")
    mate, newcomer = portal.person("mate"), portal.person("newcomer")
    form_team(mate, person)
    person.scored(emotions(1))
    give_up(person)
    assert join(mate, newcomer).status_code == 200
    assert all("without a rank" in mail.body for mail in portal.mails(mate.email)[-2:])
    person.do("/account/delete", password=PASSWORD)
    assert rows_that_say(portal, "hushed") == []


def test_a_signed_copy_that_arrives_after_the_deletion_is_not_kept(portal):
    person = portal.person("a", approved=False)
    before = set(portal.site.store.keys())
    person.do("/account/delete", password=PASSWORD)
    with portal.site.session() as db, pytest.raises(Conflict, match="deleted"):
        challenge = get_challenge(db, COMMAND_LINE, "fera2011")
        upload_signed(db, Actor(person.id), challenge, 1, io.BytesIO(PDF))
    assert set(portal.site.store.keys()) == before


@pytest.mark.parametrize("way", ["link", "reset", "administrator"])
def test_a_deleted_address_returns_to_old_records_only_once_confirmed(empty_portal, way):
    portal = empty_portal.load()
    person, admin, guest = portal.person("hushed"), portal.organiser(), portal.guest()
    person.scored(emotions(1))
    person.do("/account/delete", password=PASSWORD)
    register(guest, person.email, name="Hushed Name")
    old_records = ("/admin/submissions", "/admin/agreements/1", "/admin/audit?q=submission")
    assert not any("hushed" in admin.text(path).lower() for path in old_records)
    if way == "administrator":
        listed = admin.get("/admin/accounts?unverified=1").text
        account = re.search(r"/admin/accounts/\d+", listed)[0]
        assert admin.do(f"{account}/change/verify").url.path == f"/admin/accounts/{person.id}"
    else:
        if way == "reset":
            guest.do("/reset", email=person.email)
        guest.do(portal.mailed_path(person.email), password=PASSWORD)
    assert all(person.email in admin.text(path) for path in old_records)
    guest.do("/login", email=person.email, password=PASSWORD)
    assert "Hushed Name" in guest.get("/account").text
