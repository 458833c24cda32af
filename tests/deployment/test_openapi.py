"""schemathesis against a running server: no 5xx, and no departure from /openapi.json."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.deployment.remote import MANY_ATTEMPTS, events_in, installed, serve
from tests.harness.data import PDF, case
from tests.support import FERA

EXAMPLES = os.environ.get("TEST_EXAMPLES", "10")
# Real values among the random ones, without which little would get past 404 and 422.
CONFIG = f"""
[dictionaries]
phases = {{ values = ["open"] }}
ids = {{ values = [1, 2] }}
emails = {{ values = ["friend@example.org"] }}
papers = {{ values = [{json.dumps(PDF.decode())}] }}
predictions = {{ values = [{json.dumps(case("emotion", "one-table.csv").decode())}] }}

[parameters]
slug = "fera2011"
phase = {{ dictionary = "phases", probability = 0.9 }}
submission_id = {{ dictionary = "ids", probability = 0.7 }}
invitation_id = {{ dictionary = "ids", probability = 0.7 }}
"body.email" = {{ dictionary = "emails", probability = 0.5 }}
"body.file[*]" = {{ dictionary = "predictions", probability = 0.8 }}

[[operations]]
include-operation-id = "submit_predictions"
parameters = {{ phase = "open", track = "emotion", "body.paper_url" = "" }}

[[operations]]
include-operation-id = "put_paper"
parameters = {{ "body.file" = {{ dictionary = "papers", probability = 0.8 }} }}
"""


@pytest.mark.slow
def test_the_api_keeps_to_its_schema(tmp_path, database_url):
    (tmp_path / "schemathesis.toml").write_text(CONFIG)
    with installed(tmp_path, database_url) as portal, serve(portal.load(MANY_ATTEMPTS)) as server:
        person = portal.person("a")
        for track in ("au", "emotion"):
            person.scored(case(track), track)
        for name in ("b", "c"):
            inviter = portal.person(name)
            inviter.do("/c/fera2011/team", name=name)
            inviter.do("/c/fera2011/team/invitations", email=person.email)
        command = [Path(FERA).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
        command += ["--header", f"Authorization: Bearer {person.token}", "--no-color"]
        command += ["--seed", "2011", "--max-examples", EXAMPLES, "--generation-database", "none"]
        command += ["--phases", "coverage,fuzzing", "--suppress-health-check", "all", "--no-shrink"]
        # No schema can say which bytes are valid predictions, so refusing some is no departure.
        command += ["--checks", "all", "--exclude-checks", "positive_data_acceptance"]
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert run.returncode == 0, run.stdout + run.stderr
    calls = [each for each in events_in(server.log) if each.get("route", "").startswith("/api/")]
    assert max(call["status"] for call in calls) < 500
    succeeded = {(call["method"], call["route"]) for call in calls if call["status"] < 300}
    documented = {
        (method.upper(), path)
        for path, operations in portal.app.openapi()["paths"].items()
        for method in operations
    }
    assert len(succeeded) >= 0.75 * len(documented), documented - succeeded


def test_what_the_generator_never_sends_is_refused_too(portal):
    person = portal.person("a")
    submission = f"tracks/emotion/submissions/{person.scored(case('emotion'))['id']}"
    multipart = "multipart/form-data; boundary=b"
    part = b'--b\r\nContent-Disposition: form-data; name="%s"\r\n\r\n\xff\xfe\r\n--b--\r\n'
    for method, path, content_type, body in (
        ("POST", "team", "application/json", rb'{"name": "\ud800"}'),
        ("POST", "team/invitations", "application/json", rb'{"email": "\ud800@example.org"}'),
        ("PATCH", submission, "application/json", rb'{"paper_url": "https://\udfff"}'),
        ("PATCH", submission, "application/json", b"[" * 100_000),
        ("PATCH", submission, "application/json", b"\xff\xfe\xfd"),
        ("PATCH", submission, multipart, part % b"method"),
        ("POST", "tracks/au/check", "multipart/form-data", b"no boundary"),
        ("POST", "tracks/au/check", multipart, b"not multipart"),
        ("POST", "tracks/au/check", f"{multipart}; charset=nonesuch", part % b"file"),
        ("POST", "tracks/au/check", f"{multipart}; charset=undefined", part % b"file"),
        ("GET", f"tracks/au/submissions/{'9' * 5000}", "", b""),
        ("GET", "tracks/au/manifest?phase=%ED%A0%80", "", b""),
    ):
        reply = person.api(method, path, content=body, headers={"Content-Type": content_type})
        assert 400 <= reply.status_code < 500, (path, content_type, body[:80])
        assert reply.json()["status"] == reply.status_code
