"""One submission: its result, its receipt, and what its owner can change."""

from typing import Annotated

from fastapi import Form, Response

from app.core.text import OptionalParagraph
from app.submissions import changes
from app.submissions.listing import describe_for_organiser
from app.submissions.models import Status
from app.submissions.receipts import find_receipt, uploaded_file
from app.submissions.submitting import Details
from app.web.http.access import Access, routes
from app.web.http.context import Context
from app.web.http.files import send_file, send_latex

signed_in = routes(Access.SIGNED_IN, "/submissions/{submission_id}")


@signed_in.get("")
def result(context: Context, submission_id: int) -> Response:
    db, actor = context.db, context.actor
    round_, receipt = find_receipt(db, actor, submission_id)
    is_organiser = actor.organises(round_.challenge.id)
    return context.page(
        "submission/result.html",
        challenge=round_.challenge,
        round=round_,
        receipt=receipt,
        inside=describe_for_organiser(db, actor, receipt.id) if is_organiser else None,
    )


@signed_in.get("/latex")
def latex(context: Context, submission_id: int) -> Response:
    return send_latex(*find_receipt(context.db, context.actor, submission_id))


@signed_in.get("/file")
def file(context: Context, submission_id: int) -> Response:
    return send_file(context, uploaded_file(context.db, context.actor, submission_id))


@signed_in.post("/details")
def describe(context: Context, submission_id: int, details: Annotated[Details, Form()]) -> Response:
    # A form leaves out what was emptied, and here that means "clear it".
    changes.describe(context.db, context.actor, submission_id, Details(**details.model_dump()))
    return context.done("The description is saved.")


@signed_in.post("/status/{status}")
def set_status(
    context: Context,
    submission_id: int,
    status: Status,
    reason: Annotated[OptionalParagraph, Form()] = "",
) -> Response:
    changes.set_status(context.db, context.actor, submission_id, status, reason)
    return context.done(
        "The entry counts again." if status == "active" else f"The entry is {status}."
    )
