"""Tells which requests handle large predictions, and so must take turns."""

from app.submissions.checking import is_large
from app.submissions.drafts import round_of_draft
from app.web.http.context import RequestContext


def is_large_upload(context: RequestContext) -> bool:
    return is_large(context.db, context.round)


def is_large_draft(context: RequestContext) -> bool:
    """Tells whether the address names a large draft. Refusing a wrong one is the handler's."""
    number = context.request.path_params["draft_id"]
    if not number.isdecimal() or len(number) > 9:
        return False
    round_ = round_of_draft(context.db, context.actor, int(number))
    return bool(round_ and is_large(context.db, round_))
