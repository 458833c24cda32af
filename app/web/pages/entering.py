"""Upload, check, confirm."""

import json
from typing import Annotated

from fastapi import Form, Response

import scorer
from app.core.errors import NotFound
from app.datasets.manifests import released_manifest
from app.submissions import drafts
from app.submissions.details import SubmissionOptions
from app.submissions.standing import standing_of
from app.web.http import bodies
from app.web.http.access import Access, accepts, heavy_if, routes
from app.web.http.context import Context
from app.web.http.fields import Files, uploads_of
from app.web.http.files import send_bytes
from app.web.http.large_uploads import is_large_draft, is_large_upload

approved = routes(Access.APPROVED, "/c/{slug}/tracks/{track}")
signed_in = routes(Access.SIGNED_IN, "/drafts/{draft_id}")


class Confirmation(SubmissionOptions, frozen=True):
    shown: str = ""


@approved.get("/submit")
def upload_form(context: Context) -> Response:
    db, actor, round_ = context.db, context.actor, context.round
    manifest = released_manifest(db, actor, round_)
    return context.page(
        "submission/upload.html",
        challenge=round_.challenge,
        round=round_,
        manifest=manifest,
        description=scorer.describe(manifest.rules),
        standing=standing_of(db, actor, round_),
    )


@approved.post("/submit")
@accepts(bodies.predictions)
@heavy_if(is_large_upload)
def check_upload(context: Context, file: Files) -> Response:
    draft_id = drafts.save_draft(context.db, context.actor, context.round, uploads_of(file))
    return context.done(to=f"/drafts/{draft_id}")


@approved.get("/manifest")
def download_manifest(context: Context) -> Response:
    manifest = released_manifest(context.db, context.actor, context.round)
    content = json.dumps(manifest.to_dict(), indent=1)
    return send_bytes(content, f"manifest-{context.round.track.slug}.json", "application/json")


@signed_in.get("")
def confirmation_form(context: Context, draft_id: int) -> Response:
    db, actor = context.db, context.actor
    try:
        draft = drafts.describe_draft(db, actor, draft_id)
    except NotFound:
        if submission_id := drafts.submitted_as(db, actor, draft_id):
            notice = "You have submitted this file. Here is its result."
            return context.done(notice, f"/submissions/{submission_id}")
        raise
    round_ = draft.standing.round
    return context.page(
        "submission/confirm.html", challenge=round_.challenge, round=round_, draft=draft
    )


@signed_in.post("")
@heavy_if(is_large_draft)
def confirm(context: Context, draft_id: int, form: Annotated[Confirmation, Form()]) -> Response:
    # A form leaves out what was emptied, and here that means "leave it empty".
    options = SubmissionOptions(**form.model_dump(exclude={"shown"}))
    db, actor = context.db, context.actor
    outcome = drafts.confirm_draft(db, actor, draft_id, options, context.received_at, form.shown)
    again = "These predictions were already scored, so no further attempt was spent."
    notice = "Your submission is scored." if outcome.is_new else again
    return context.done(notice, f"/submissions/{outcome.receipt.id}")


@signed_in.post("/discard")
def discard(context: Context, draft_id: int) -> Response:
    round_ = drafts.dismiss_draft(context.db, context.actor, draft_id)
    return context.done("The checked file is discarded.", f"/c/{round_.challenge.slug}/dashboard")
