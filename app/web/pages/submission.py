"""One submission: its result, its receipt, and what its owner can change."""

from typing import Annotated

from fastapi import Form, Response

from app.core.text import OptionalParagraph
from app.submissions import changes
from app.submissions.listing import describe_for_organiser
from app.submissions.models import Status
from app.submissions.receipts import find_receipt, uploaded_file
from app.submissions.submitting import Details
from app.web.access import Access, routes
from app.web.downloads import send_file, send_latex
from app.web.visit import Visiting

signed_in = routes(Access.SIGNED_IN, "/submissions/{submission_id}")


@signed_in.get("")
def result(visit: Visiting, submission_id: int) -> Response:
    db, actor = visit.db, visit.actor
    round_, receipt = find_receipt(db, actor, submission_id)
    return visit.page(
        "submission/result.html",
        challenge=round_.challenge,
        round=round_,
        receipt=receipt,
        inside=describe_for_organiser(db, actor, receipt.id) if actor.is_organiser else None,
    )


@signed_in.get("/latex")
def latex(visit: Visiting, submission_id: int) -> Response:
    return send_latex(*find_receipt(visit.db, visit.actor, submission_id))


@signed_in.get("/file")
def file(visit: Visiting, submission_id: int) -> Response:
    return send_file(visit, uploaded_file(visit.db, visit.actor, submission_id))


@signed_in.post("/details")
def describe(visit: Visiting, submission_id: int, details: Annotated[Details, Form()]) -> Response:
    # A form leaves out what was emptied, and here that means "clear it".
    changes.describe(visit.db, visit.actor, submission_id, Details(**details.model_dump()))
    return visit.done("The description is saved.")


@signed_in.post("/status/{status}")
def set_status(
    visit: Visiting,
    submission_id: int,
    status: Status,
    reason: Annotated[OptionalParagraph, Form()] = "",
) -> Response:
    changes.set_status(visit.db, visit.actor, submission_id, status, reason)
    return visit.done(
        "The entry counts again." if status == "active" else f"The entry is {status}."
    )
