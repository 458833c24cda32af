"""Checks that a form was sent from one of this site's pages."""

import hmac

from app.core.errors import Forbidden
from app.web.http.context import RequestContext


def is_from_this_site(context: RequestContext) -> bool:
    return context.request.headers.get("sec-fetch-site", "none") in ("same-origin", "none")


def has_valid_token(context: RequestContext) -> bool:
    token = str(context.form.get("_csrf", "")).encode()
    return hmac.compare_digest(token, context.csrf_token.encode())


def require_own_form(context: RequestContext) -> None:
    if not (is_from_this_site(context) and has_valid_token(context)):
        raise Forbidden("This form had expired, so nothing was changed. Send it again.")
