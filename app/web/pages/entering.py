"""Upload, check, confirm."""

import json
from typing import Annotated

from fastapi import Form, Response

from app.datasets.manifests import released_manifest
from app.submissions import drafts
from app.submissions.attempts import quota_of
from app.submissions.submitting import Details
from app.web.http import bodies
from app.web.http.access import Access, accepts, routes
from app.web.http.context import Context
from app.web.http.fields import Files, uploads_of
from app.web.http.files import send_bytes

approved = routes(Access.APPROVED, "/c/{slug}/tracks/{track}")
signed_in = routes(Access.SIGNED_IN, "/drafts/{draft_id}")


@approved.get("/submit")
def upload_form(context: Context) -> Response:
    round_ = context.round
    return context.page(
        "submission/upload.html",
        challenge=round_.challenge,
        round=round_,
        manifest=released_manifest(context.db, context.actor, round_),
        quota=quota_of(context.db, context.actor.user_id, round_),
    )


@approved.post("/submit")
@accepts(bodies.predictions)
def check_upload(context: Context, file: Files) -> Response:
    draft_id = drafts.save_draft(context.db, context.actor, context.round, uploads_of(file))
    return context.done(to=f"/drafts/{draft_id}")


@approved.get("/manifest")
def download_manifest(context: Context) -> Response:
    manifest = released_manifest(context.db, context.actor, context.round)
    content = json.dumps(manifest.to_dict(), indent=1)
    return send_bytes(content, f"manifest-{manifest.track}.json", "application/json")


@signed_in.get("")
def confirmation_form(context: Context, draft_id: int) -> Response:
    draft = drafts.describe_draft(context.db, context.actor, draft_id)
    round_ = draft.round
    return context.page(
        "submission/confirm.html", challenge=round_.challenge, round=round_, draft=draft
    )


@signed_in.post("")
def confirm(context: Context, draft_id: int, details: Annotated[Details, Form()]) -> Response:
    outcome = drafts.confirm_draft(
        context.db, context.actor, draft_id, details, context.received_at
    )
    again = "These predictions were already scored, so no further attempt was spent."
    notice = "Your submission is scored." if outcome.is_new else again
    return context.done(notice, f"/submissions/{outcome.receipt.id}")
