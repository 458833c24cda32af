import hashlib

import pytest

from tests.harness.data import PDF, emotions
from tests.harness.portal import BENCHMARK, text_of

EULA = "/c/fera2011/eula"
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


def test_access_follows_each_step(portal):
    """Scenario 21."""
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
    record = organiser.text("/admin/agreements/2")
    for fact in ("Version 1", hashlib.sha256(PNG).hexdigest(), "1 Mar 2030, 00:00 UTC by reviewer"):
        assert fact in record
    assert organiser.get("/agreements/1/file").content == PDF


def test_the_gate_holds_in_the_benchmark_and_for_older_tokens(contest):
    """Scenario 15."""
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
