"""The full analysis, in return for one's ranked attempts."""

from fastapi import Response

from app.submissions.giving_up import give_up
from app.web.api import schemas
from app.web.api.routers import ROUND, api_routes, as_json
from app.web.http.access import Access
from app.web.http.context import Context

approved = api_routes(Access.APPROVED, ROUND)


@approved.post("/give-up", response_model=schemas.Submissions)
def give_up_attempts(context: Context) -> Response:
    """Returns your submissions on this test set, from every phase, with the full analysis.

    Your entries keep their ranks. Whatever you or your present teammates submit on these test
    labels afterwards is listed without a rank, in any team, phase or challenge. This cannot be
    undone.

    In a phase with a private part, it returns that phase's submissions with the full analysis of
    the public part, and costs no rank there.
    """
    return as_json(schemas.Submissions(give_up(context.db, context.actor, context.round)))
