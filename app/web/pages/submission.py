"""One submission: its result, its receipt, and what its owner can change."""

from typing import Annotated

from fastapi import Form, Response

from app.core.text import OptionalParagraph
from app.leaderboard.analysis import worst_videos
from app.papers.papers import own_paper
from app.papers.requirements import missing_from
from app.submissions import changes, choosing
from app.submissions.details import Details
from app.submissions.giving_up import analysis_offer, give_up
from app.submissions.listing import describe_for_organiser
from app.submissions.receipts import find_receipt, uploaded_file
from app.submissions.standing import standing_of
from app.web.http.access import Access, routes
from app.web.http.context import Context
from app.web.http.files import send_file, send_latex

signed_in = routes(Access.SIGNED_IN, "/submissions/{submission_id}")


@signed_in.get("")
def result(context: Context, submission_id: int) -> Response:
    db, actor = context.db, context.actor
    round_, receipt = find_receipt(db, actor, submission_id)
    is_organiser = actor.organises(round_.challenge.id)
    has_paper = bool(own_paper(db, actor, round_.challenge))
    standing = standing_of(db, actor, round_)
    return context.page(
        "submission/result.html",
        challenge=round_.challenge,
        round=round_,
        receipt=receipt,
        offer=analysis_offer(db, actor, round_) if receipt.feedback == "classes" else None,
        standing=standing,
        choice_refusal=choosing.choice_refusal(db, actor, standing, receipt.id),
        may_change=changes.may_change(db, actor, round_, receipt.id),
        missing=[] if is_organiser else missing_from(receipt, round_.phase, has_paper),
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
def show_analysis(
    context: Context, submission_id: int, shown: Annotated[str, Form()] = ""
) -> Response:
    round_, receipt = find_receipt(context.db, context.actor, submission_id)
    give_up(context.db, context.actor, round_, shown)
    return context.done("Your results now show the full analysis.", f"/submissions/{receipt.id}")


@signed_in.post("/code")
def mark_code(context: Context, submission_id: int, checked: bool) -> Response:
    changes.mark_code(context.db, context.actor, submission_id, checked)
    return context.done("The code is marked as checked." if checked else "The mark is removed.")


@signed_in.post("/choose")
def choose(context: Context, submission_id: int, shown: Annotated[str, Form()] = "") -> Response:
    choosing.choose(context.db, context.actor, submission_id, shown)
    return context.done("The entry is chosen for the private part.")


@signed_in.post("/unchoose")
def unchoose(context: Context, submission_id: int) -> Response:
    choosing.unchoose(context.db, context.actor, submission_id)
    return context.done("The choice is taken back.")


@signed_in.post("/details")
def describe(context: Context, submission_id: int, details: Annotated[Details, Form()]) -> Response:
    db, actor = context.db, context.actor
    # A form leaves out what was emptied, and here that means "clear it".
    changes.describe(db, actor, submission_id, Details(**details.model_dump()))
    return context.done("The description is saved.")


@signed_in.post("/status/withdrawn")
def withdraw(context: Context, submission_id: int) -> Response:
    changes.set_withdrawn(context.db, context.actor, submission_id, True)
    return context.done("The entry is withdrawn.")


@signed_in.post("/status/active")
def restore(context: Context, submission_id: int) -> Response:
    changes.set_withdrawn(context.db, context.actor, submission_id, False)
    return context.done("The entry counts again.")


@signed_in.post("/status/disqualified")
def disqualify(
    context: Context, submission_id: int, reason: Annotated[OptionalParagraph, Form()] = ""
) -> Response:
    changes.disqualify(context.db, context.actor, submission_id, reason)
    return context.done("The entry is disqualified.")


@signed_in.post("/status/reinstated")
def reinstate(context: Context, submission_id: int) -> Response:
    status = changes.reinstate(context.db, context.actor, submission_id)
    return context.done(
        "The entry counts again." if status == "active" else "The entry is withdrawn, as before."
    )
