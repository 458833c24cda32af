"""Upload, check, confirm."""

import json
from typing import Annotated

from fastapi import Form, Response

from app.datasets.rounds import released_manifest
from app.submissions import drafts
from app.submissions.attempts import allowance_of
from app.submissions.submitting import Details
from app.web import bodies
from app.web.access import Access, accepts, routes
from app.web.downloads import send_bytes
from app.web.fields import Files, uploads_of
from app.web.visit import Visiting

approved = routes(Access.APPROVED, "/c/{slug}/tracks/{track}")
signed_in = routes(Access.SIGNED_IN, "/drafts/{draft_id}")


@approved.get("/submit")
def upload_form(visit: Visiting) -> Response:
    round_ = visit.round
    return visit.page(
        "submission/upload.html",
        challenge=round_.challenge,
        round=round_,
        manifest=released_manifest(visit.db, visit.actor, round_),
        allowance=allowance_of(visit.db, visit.actor.user_id, round_),
    )


@approved.post("/submit")
@accepts(bodies.predictions)
def check_upload(visit: Visiting, file: Files) -> Response:
    draft_id = drafts.save_draft(visit.db, visit.actor, visit.round, uploads_of(file))
    return visit.done(to=f"/drafts/{draft_id}")


@approved.get("/manifest")
def download_manifest(visit: Visiting) -> Response:
    manifest = released_manifest(visit.db, visit.actor, visit.round)
    content = json.dumps(manifest.to_dict(), indent=1)
    return send_bytes(content, f"manifest-{manifest.track}.json", "application/json")


@signed_in.get("")
def confirmation_form(visit: Visiting, draft_id: int) -> Response:
    draft = drafts.describe_draft(visit.db, visit.actor, draft_id)
    round_ = draft.round
    return visit.page(
        "submission/confirm.html", challenge=round_.challenge, round=round_, draft=draft
    )


@signed_in.post("")
def confirm(visit: Visiting, draft_id: int, details: Annotated[Details, Form()]) -> Response:
    outcome = drafts.confirm_draft(visit.db, visit.actor, draft_id, details)
    again = "These predictions were already scored, so no further attempt was spent."
    notice = "Your submission is scored." if outcome.is_new else again
    return visit.done(notice, f"/submissions/{outcome.receipt.id}")
