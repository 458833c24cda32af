"""The review queue."""

from typing import Annotated

from fastapi import Form, Response

from app.core.text import OptionalParagraph
from app.eula import review
from app.eula.models import State
from app.web.access import Access, routes
from app.web.visit import Visiting

organiser = routes(Access.ORGANISER, "/admin/agreements")


@organiser.get("")
def queue(visit: Visiting, state: State = "pending", q: str = "", page: int = 1) -> Response:
    rows = review.list_agreements(visit.db, visit.actor, state, q, page)
    return visit.page("admin/agreements.html", rows=rows, state=state, q=q)


@organiser.post("/approve")
def approve_many(
    visit: Visiting, ids: Annotated[list[int], Form(default_factory=list)]
) -> Response:
    review.decide(visit.db, visit.actor, ids, "approved")
    return visit.done(f"{len(ids)} approved.")


@organiser.get("/{agreement_id}")
def agreement(visit: Visiting, agreement_id: int) -> Response:
    record = review.describe_agreement(visit.db, visit.actor, agreement_id)
    return visit.page("admin/agreement.html", agreement=record)


@organiser.post("/{agreement_id}/{decision}")
def decide(
    visit: Visiting,
    agreement_id: int,
    decision: review.Decision,
    reason: Annotated[OptionalParagraph, Form()] = "",
) -> Response:
    review.decide(visit.db, visit.actor, [agreement_id], decision, reason)
    return visit.done(f"The EULA is {decision}.", "/admin/agreements")
