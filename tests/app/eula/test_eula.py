import hashlib
import re

import pytest
from sqlalchemy import func, select

from app.models.eula import Agreement
from tests.harness.data import PDF, emotions
from tests.harness.portal import BENCHMARK, PASSWORD, text_of

EULA = "/c/fera2011/eula"
PAPER = "/admin/c/fera2011/agreements/paper"
PNG = b"\x89PNG\r\n\x1a\n scan"


def has_access(person):
    replies = [
        person.api("GET", "tracks/emotion/downloads/train"),
        person.get("/c/fera2011/tracks/emotion/downloads/test"),
        person.api("GET", "tracks/emotion/manifest"),
        person.upload("check", emotions(1)),
        person.submit(emotions(1)),
    ]
    (kept_out,) = {reply.status_code == 403 for reply in replies}
    return not kept_out


def newest_agreement(portal):
    """On PostgreSQL, a change that was first asked about has used up an id."""
    with portal.site.session() as db:
        return db.scalar(select(func.max(Agreement.id)))


def test_access_follows_each_step(portal):
    person, organiser = portal.person("a", approved=False), portal.organiser("reviewer")
    assert not has_access(person)
    person.do(EULA, {"file": ("signed.pdf", PDF)}, version=1)
    assert not has_access(person)
    assert organiser.post("/admin/agreements/1/rejected").status_code == 422
    organiser.do("/admin/agreements/1/rejected", reason="Not signed")
    assert not has_access(person)
    assert "Not signed" in person.text(EULA)
    assert "Not signed" in portal.mails(person.email)[-1].body
    person.do(EULA, {"file": ("scan.png", PNG)}, version=1)
    organiser.do("/admin/agreements/2/approved")
    assert has_access(person)
    assert organiser.post("/admin/agreements/2/rejected", reason="Too late").status_code == 409
    organiser.do("/admin/agreements/2/revoked", reason="Moved to a company")
    assert not has_access(person)
    record = organiser.text(f"/admin/agreements/{newest_agreement(portal)}")
    for fact in ("Version 1", hashlib.sha256(PNG).hexdigest(), "1 Mar 2030, 00:00 UTC by reviewer"):
        assert fact in record
    assert organiser.get("/agreements/1/file").content == PDF


def test_the_gate_holds_in_the_benchmark_and_for_older_tokens(contest):
    person, newcomer = contest.person("a"), contest.person("b", approved=False)
    contest.now = BENCHMARK
    draft = person.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(2))})
    assert has_access(person)
    contest.organiser().do("/admin/agreements/1/revoked", reason="Shared the data")
    assert not has_access(person)
    assert not has_access(newcomer)
    assert person.post(draft.url.path).status_code == 403


@pytest.mark.parametrize("again", [False, True])
def test_a_new_version_may_ask_everyone_to_sign_again(portal, again):
    person, organiser = portal.person("a"), portal.organiser()
    organiser.do("/admin/c/fera2011/eula", text="New **terms**", requires_signing_again=again)
    assert has_access(person) != again
    assert "New **terms**" in person.get(f"{EULA}/download").text
    assert "private institutions" in person.text(f"{EULA}?version=1")
    if again:
        assert "new EULA" in portal.mails(person.email)[-1].subject
        assert person.post(EULA, {"file": ("s.pdf", PDF)}, version=1).status_code == 409
        person.do(EULA, {"file": ("s.pdf", PDF)}, version=2)
        organiser.do("/admin/agreements/approve", ids=[2])
        assert has_access(person)


def test_approval_is_for_the_copy_that_was_reviewed(portal):
    person, organiser = portal.person("a", approved=False), portal.organiser()
    for content in (PDF, PNG):
        person.do(EULA, {"file": ("signed", content)}, version=1)
    assert organiser.post("/admin/agreements/approve", ids=[1, 2]).status_code == 409
    assert not has_access(person)


@pytest.mark.parametrize("content", [b"<svg onload=alert(1)/>", b"<html><script>", b""])
def test_only_pdfs_and_scans_are_taken(portal, content):
    file = {"file": ("signed.pdf", content, "application/pdf")}
    refusal = portal.person("a", approved=False).post(EULA, file, page=EULA, version=1)
    assert refusal.status_code == 422
    assert "not a PDF, PNG or JPEG" in text_of(refusal)


def test_a_signed_copy_cannot_run_script(portal):
    person = portal.person("a", approved=False)
    person.do(EULA, {"file": ("x.html", PDF + b"<script>", "text/html")}, version=1)
    headers = portal.organiser().get("/agreements/1/file").headers
    assert (headers["content-type"], headers["x-content-type-options"]) == (
        "application/pdf",
        "nosniff",
    )
    assert headers["content-security-policy"].startswith("default-src 'none'; sandbox;")


def test_a_rejection_comes_before_the_text(portal):
    person = portal.person("a", approved=False)
    person.do(EULA, {"file": ("s.pdf", PDF)}, version=1)
    portal.organiser().do("/admin/agreements/1/rejected", reason="Page two is missing")
    page = person.text(EULA)
    assert page.index("Page two is missing") < page.index("By signing")


def test_whoever_was_revoked_is_reviewed_singly_with_their_history(portal):
    person, other = portal.person("a", name="Ada"), portal.person("b", approved=False)
    organiser = portal.organiser()
    organiser.do("/admin/agreements/1/revoked", reason="Shared the data")
    person.do(EULA, {"file": ("s.pdf", PDF)}, version=1)
    organiser.do("/admin/agreements/2/rejected", reason="No")
    for each in (person, other):
        each.do(EULA, {"file": ("s.pdf", PDF)}, version=1)
    queue = organiser.get("/admin/agreements")
    assert text_of(queue).count("revoked before") == 1
    assert re.findall(r'name="ids" value="(\d+)"', queue.text) == ["4"]
    refusal = organiser.post("/admin/agreements/approve", ids=[3, 4])
    assert "access of Ada was revoked" in text_of(refusal)
    on_paper = organiser.post(PAPER, email=person.email)
    assert (on_paper.status_code, "gives it back" in text_of(on_paper)) == (409, True)
    assert (has_access(person), has_access(other)) == (False, False)
    assert "Shared the data" in organiser.text("/admin/agreements/3")
    organiser.do("/admin/agreements/3/approved")
    assert has_access(person)
    organiser.do("/admin/c/fera2011/eula", text="New terms", requires_signing_again=True)
    person.do(EULA, {"file": ("s.pdf", PDF)}, version=2)
    organiser.do("/admin/agreements/approve", ids=[newest_agreement(portal)])


def test_a_refused_bulk_approval_names_everyone_in_its_way(portal):
    organiser = portal.organiser()
    people = [portal.person(name.lower(), False, name=name) for name in ("Ada", "Bo", "Cy")]
    for person in (*people, people[0]):
        person.do(EULA, {"file": ("s.pdf", PDF)}, version=1)
    organiser.do("/admin/agreements/2/rejected", reason="Unsigned")
    refusal = text_of(organiser.post("/admin/agreements/approve", ids=[1, 2, 3]))
    assert (
        "The copy of Ada has been replaced by a newer one. The copy of Bo is rejected." in refusal
    )
    assert "Cy" not in refusal


def test_the_record_keeps_what_was_reviewed(portal):
    person, organiser = portal.person("a", approved=False), portal.organiser()
    person.do("/account/profile", name="Ada", institution="Public University", country="Chile")
    person.do(EULA, {"file": ("s.pdf", PDF)}, version=1)
    organiser.do("/admin/agreements/1/approved")
    person.do("/account/profile", name="Bo", institution="Private Ltd", country="Peru")
    record = organiser.text("/admin/agreements/1")
    assert "Signed EULA of Ada" in record
    assert "Institution Public University Country Chile Profile now Bo, Private Ltd, Peru" in record
    assert "Private Ltd" not in organiser.text("/admin/agreements?state=approved")


def test_a_copy_on_paper_is_not_the_upload_that_waits(portal):
    person, organiser = portal.person("a", approved=False), portal.organiser()
    person.do(EULA, {"file": ("s.pdf", PDF)}, version=1)
    organiser.do("/admin/c/fera2011/eula", text="New terms")
    organiser.do(PAPER, email=person.email)
    assert has_access(person)
    assert "FERA 2011 replaced" in organiser.text("/admin/agreements/1")
    record = organiser.text(f"/admin/agreements/{newest_agreement(portal)}")
    assert ("received on paper" in record, "Version 2" in record) == (True, True)


def test_announcements_reach_those_who_must_sign_again(portal):
    handles = ("idle", "rejected", "revoked", "deleted")
    idle, rejected, revoked, deleted = (portal.person(handle) for handle in handles)
    stranger, organiser = portal.person("stranger", approved=False), portal.organiser()
    organiser.do("/admin/c/fera2011/eula", text="New terms", requires_signing_again=True)
    for person in (rejected, revoked, stranger):
        person.do(EULA, {"file": ("s.pdf", PDF)}, version=2)
    for step in ("5/rejected", "6/approved", "6/revoked", "7/rejected"):
        organiser.do(f"/admin/agreements/{step}", reason="Because")
    deleted.do("/account/delete", password=PASSWORD)
    organiser.do("/admin/c/fera2011/announcements", title="Hurry", body="Now", by_mail=True)
    waiting = organiser.text("/admin/mail?q=Hurry")
    assert set(re.findall(r"Hurry to (.+?),", waiting)) == {idle.email, rejected.email}
