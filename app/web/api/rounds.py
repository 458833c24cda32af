"""Checking and submitting."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from app.datasets.manifests import released_manifest
from app.submissions import changes, choosing
from app.submissions.checking import check, summary_of
from app.submissions.details import Details, SubmissionOptions
from app.submissions.receipts import Receipt, own_receipt, own_receipts
from app.submissions.standing import standing_of
from app.submissions.submitting import submit
from app.web.api import schemas
from app.web.api.routers import ROUND, api_routes, as_json, binary
from app.web.http import bodies
from app.web.http.access import Access, accepts, heavy_if
from app.web.http.context import Context, RequestContext
from app.web.http.fields import uploads_of
from app.web.http.files import send_latex
from app.web.http.large_uploads import is_large_upload

approved = api_routes(Access.APPROVED, ROUND)


class SubmissionForm(SubmissionOptions, frozen=True):
    file: list[UploadFile]


@approved.post(
    "/submissions",
    status_code=201,
    response_model=Receipt,
    responses={200: {"model": Receipt, "description": "Sent before: the earlier submission"}},
)
@accepts(bodies.predictions)
@heavy_if(is_large_upload)
def submit_predictions(
    context: Context, form: Annotated[SubmissionForm, Form(media_type="multipart/form-data")]
) -> Response:
    """Spends one attempt, unless the file is refused or these predictions were sent before.

    `file` is an archive, or is repeated for many files. Sending again after a lost reply is
    safe, even after the deadline. To enter the same predictions in a later phase, give `phase`.
    Fields that are left out are those of your latest submission, unless `method` is another.
    If the check lists `suspicions`, the reply is 422 unless `accept_suspicions` is true.
    If the entry would be unranked, it is 409 unless `accept_unranked` is true.
    """
    db, actor, uploads = context.db, context.actor, uploads_of(form.file)
    is_named = bool(context.request.query_params.get("phase"))
    outcome = submit(db, actor, context.round, uploads, form, context.received_at, form, is_named)
    return as_json(outcome.receipt, 201 if outcome.is_new else 200)


@approved.post("/check", response_model=schemas.CheckReport)
@accepts(bodies.predictions)
@heavy_if(is_large_upload)
def check_predictions(context: Context, file: list[UploadFile]) -> Response:
    """Says whether the file would be accepted, and sums up what is in it. It costs nothing."""
    db, actor, round_ = context.db, context.actor, context.round
    predictions = check(db, actor, round_, uploads_of(file))
    summary = summary_of(db, actor, round_, predictions)
    standing = standing_of(db, actor, round_)
    if standing.notice and standing.can_submit and not standing.earlier_with(predictions.digest):
        summary["warnings"].append(standing.notice)
    return as_json(summary)


@approved.get("/manifest", response_model=schemas.Manifest)
def manifest(context: Context) -> Response:
    """The test videos' ids and frame counts. `fera check` works offline from this."""
    return as_json(released_manifest(context.db, context.actor, context.round).to_dict())


@approved.get("/submissions", response_model=schemas.Submissions)
def list_submissions(context: Context) -> Response:
    """Lists your own and your team's submissions, oldest first."""
    return as_json(schemas.Submissions(own_receipts(context.db, context.actor, context.round)))


def _receipt(context: RequestContext, submission_id: int) -> Receipt:
    return own_receipt(context.db, context.actor, context.round, submission_id)


@approved.get("/submissions/{submission_id}", response_model=Receipt)
def get_submission(context: Context, submission_id: int) -> Response:
    """The receipt, and as much of the result as the phase's feedback rule shows."""
    return as_json(_receipt(context, submission_id))


@approved.get("/submissions/{submission_id}/latex", **binary("application/x-tex"))
def get_submission_as_latex(context: Context, submission_id: int) -> Response:
    """The result as a table for your paper."""
    return send_latex(context.round, _receipt(context, submission_id))


@approved.patch("/submissions/{submission_id}", response_model=Receipt)
def describe_submission(context: Context, submission_id: int, details: Details) -> Response:
    """Changes the fields that are sent."""
    changes.describe(context.db, context.actor, _receipt(context, submission_id).id, details)
    return as_json(_receipt(context, submission_id))


@approved.post("/submissions/{submission_id}/choose", response_model=Receipt)
def choose_submission(context: Context, submission_id: int) -> Response:
    """Makes this one of your two entries on the private part, in the place of a default.

    In a phase without a deadline, the reply has its `private_result`, and the choice is for good.
    """
    choosing.choose(context.db, context.actor, _receipt(context, submission_id).id)
    return as_json(_receipt(context, submission_id))


@approved.post("/submissions/{submission_id}/unchoose", response_model=Receipt)
def unchoose_submission(context: Context, submission_id: int) -> Response:
    """Takes a choice back before the deadline, so that the default fills its place."""
    choosing.unchoose(context.db, context.actor, _receipt(context, submission_id).id)
    return as_json(_receipt(context, submission_id))


@approved.post("/submissions/{submission_id}/withdraw", response_model=Receipt)
def withdraw_submission(context: Context, submission_id: int) -> Response:
    """Takes the entry off the leaderboard. The attempt stays spent."""
    changes.set_withdrawn(context.db, context.actor, _receipt(context, submission_id).id, True)
    return as_json(_receipt(context, submission_id))


@approved.post("/submissions/{submission_id}/restore", response_model=Receipt)
def restore_submission(context: Context, submission_id: int) -> Response:
    """Puts a withdrawn entry back."""
    changes.set_withdrawn(context.db, context.actor, _receipt(context, submission_id).id, False)
    return as_json(_receipt(context, submission_id))
