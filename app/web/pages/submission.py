"""One submission: its result, its receipt, and what its owner can change."""

from typing import Annotated

from fastapi import Form, Response

from app.core.text import OptionalParagraph
from app.leaderboard.analysis import worst_videos
from app.leaderboard.axes import result_axis
from app.models.submissions import Status
from app.submissions import changes
from app.submissions.attempts import quota_of
from app.submissions.details import Details
from app.submissions.giving_up import give_up, price_of_analysis
from app.submissions.listing import describe_for_organiser
from app.submissions.receipts import Receipt, find_receipt, uploaded_file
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
        axis=result_axis(receipt.result) if receipt.result else None,
        price=price_of_analysis(db, actor, round_) if receipt.feedback == "classes" else None,
        can_submit=not is_organiser and quota_of(db, actor.user_id, round_).can_submit,
        may_change=changes.may_change(db, actor, round_, receipt.id),
        description=_description(receipt),
        inside=describe_for_organiser(db, actor, receipt.id) if is_organiser else None,
        worst_videos=worst_videos(db, actor, round_, receipt.id) if is_organiser else [],
    )


@signed_in.get("/latex")
def latex(context: Context, submission_id: int) -> Response:
    return send_latex(*find_receipt(context.db, context.actor, submission_id))


@signed_in.get("/file")
def file(context: Context, submission_id: int) -> Response:
    return send_file(context, uploaded_file(context.db, context.actor, submission_id))


@signed_in.post("/give-up")
def show_analysis(context: Context, submission_id: int) -> Response:
    round_, receipt = find_receipt(context.db, context.actor, submission_id)
    give_up(context.db, context.actor, round_)
    return context.done("Your results now show the full analysis.", f"/submissions/{receipt.id}")


@signed_in.post("/details")
def describe(context: Context, submission_id: int, details: Annotated[Details, Form()]) -> Response:
    db, actor = context.db, context.actor
    # A form leaves out what was emptied, and here that means "clear it".
    changes.describe(db, actor, submission_id, Details(**details.model_dump()))
    return context.done("The description is saved.")


@signed_in.post("/status/{status}")
def set_status(
    context: Context,
    submission_id: int,
    status: Status,
    reason: Annotated[OptionalParagraph, Form()] = "",
) -> Response:
    status = changes.set_status(context.db, context.actor, submission_id, status, reason)
    return context.done(
        "The entry counts again." if status == "active" else f"The entry is {status}."
    )


def _description(receipt: Receipt) -> dict[str, str]:
    return {field: getattr(receipt, field) for field in Details.model_fields}
