"""The review queue."""

from typing import Annotated

from fastapi import Form, Response

from app.core.text import Email, OptionalParagraph
from app.eula import review
from app.eula.lookalikes import lookalikes
from app.eula.paper import record_paper_copy, take_back_copy
from app.models.eula import State
from app.web.http.access import Access, routes
from app.web.http.context import Context

organiser = routes(Access.ORGANISER, "/admin/agreements")
of_challenge = routes(Access.ORGANISER, "/admin/c/{slug}/agreements")


@organiser.get("")
def queue(context: Context, state: State = "pending", q: str = "", page: int = 1) -> Response:
    rows = review.list_agreements(context.db, context.actor, state, q, page)
    alike = lookalikes(context.db, rows.items)
    return context.page("admin/agreements.html", rows=rows, alike=alike, state=state, q=q)


@organiser.post("/approve")
def approve_many(
    context: Context, ids: Annotated[list[int], Form(default_factory=list)]
) -> Response:
    return context.done(f"{review.approve_many(context.db, context.actor, ids)} approved.")


@organiser.get("/{agreement_id}")
def agreement(context: Context, agreement_id: int) -> Response:
    record = review.describe_agreement(context.db, context.actor, agreement_id)
    history = review.history_of(context.db, context.actor, record)
    alike = lookalikes(context.db, [record]).get(record.id, [])
    return context.page("admin/agreement.html", agreement=record, alike=alike, history=history)


@organiser.post("/{agreement_id}/{decision}")
def decide(
    context: Context,
    agreement_id: int,
    decision: review.Decision,
    reason: Annotated[OptionalParagraph, Form()] = "",
) -> Response:
    review.decide(context.db, context.actor, agreement_id, decision, reason)
    return context.done(f"The EULA is {decision}.", "/admin/agreements")


@of_challenge.post("/paper")
def approve_on_paper(context: Context, email: Annotated[Email, Form()]) -> Response:
    return context.done(record_paper_copy(context.db, context.actor, context.challenge, email))


@of_challenge.post("/paper/{copy_id}/take-back")
def take_back(context: Context, copy_id: int) -> Response:
    take_back_copy(context.db, context.actor, context.challenge, copy_id)
    return context.done("The copy is taken back.")
