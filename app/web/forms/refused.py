"""Sends a refused form back to its page, with what was typed and what is wrong.

The answer is a redirect, so that Back and reload work. The failure waits in the database, and the
page's address names it.
"""

import secrets
from dataclasses import replace

from pydantic import TypeAdapter

from app.core.throttle import Throttle
from app.web.forms import storage
from app.web.forms.state import Failure
from app.web.http.context import REFUSED_FORM, RequestContext

_FAILURES = TypeAdapter(Failure)
# Anyone can send a form, so there is a limit to what one client can have stored.
_SMALL_BYTES = 16 * 1024
_SMALL_FORMS = Throttle("small refused forms", limit=2000, minutes=15)
_LARGE_FORMS = Throttle("large refused forms", limit=60, minutes=15)


def keep_failure(context: RequestContext, page: str, failure: Failure) -> str:
    """Stores the failure, and returns the address at which the page shows it."""
    owner = str(context.form.get("_owner") or context.actor.id or "")
    content = _FAILURES.dump_json(replace(failure, owner=owner))
    throttle = _SMALL_FORMS if len(content) < _SMALL_BYTES else _LARGE_FORMS
    throttle.count(context.db, context.actor.id or context.client)
    # Not the session's cookie: what was typed has to outlast an expired session.
    if not context.cookie("forms"):
        context.set_cookie("forms", secrets.token_hex(24))
    name = secrets.token_hex(6)
    storage.store(context.db, _secret(context, name), content)
    path = page.partition("#")[0]
    separator = "&" if "?" in path else "?"
    return f"{path}{separator}{REFUSED_FORM}={name}"


def kept_failure(context: RequestContext) -> Failure | None:
    """Returns the failure that the address names, if it is this browser's and this user's."""
    name = context.request.query_params.get(REFUSED_FORM)
    content = storage.load(context.db, _secret(context, name)) if name else None
    failure = _FAILURES.validate_json(content) if content else None
    return failure if failure and failure.owner in ("", str(context.actor.id)) else None


def _secret(context: RequestContext, name: str) -> str:
    return f"refused {context.cookie('forms')} {name}"
