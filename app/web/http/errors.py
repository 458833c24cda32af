"""Turns every failure into a problem document for the API, or a page for a browser."""

import re
import traceback
from dataclasses import replace
from http import HTTPStatus
from urllib.parse import quote

import structlog
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import InterfaceError, OperationalError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

import scorer
from app.core.errors import (
    Invalid,
    NeedsConfirmation,
    NotFound,
    NotSignedIn,
    PortalError,
    Throttled,
)
from app.core.text import plain_message
from app.web.forms.csrf import is_from_this_site
from app.web.forms.refused import keep_failure
from app.web.forms.stale import StaleForm
from app.web.forms.state import Failure, typed_fields
from app.web.http.access import NeedsAuthenticator
from app.web.http.context import RequestContext, local_address, without_refused_form

PROBLEM_JSON = "application/problem+json"
_OUTAGES = (OperationalError, InterfaceError, OSError)
_WAS_LOGGED_OUT = "Your session had ended, so nothing was changed. Send the form again."
_SAFE_TO_RETRY = "Trying again is safe: the same predictions never cost a second attempt."


def handle_errors(app: FastAPI) -> None:
    expected = (
        PortalError,
        scorer.Refused,
        RequestValidationError,
        HTTPException,
        ClientDisconnect,
    )
    for kind in (*expected, *_OUTAGES):
        app.add_exception_handler(kind, answer)


async def answer(request: Request, error: Exception) -> Response:
    context: RequestContext = request.scope.get("context") or RequestContext(request)
    failure = _failure_of(error)
    if failure.problems and request.scope["path"].startswith("/admin/"):
        failure = replace(failure, message="These files were not accepted. Nothing was stored.")
    if failure.status == HTTPStatus.METHOD_NOT_ALLOWED:
        failure = replace(failure, headers={"Allow": _allowed_methods(request)})
    if failure.status >= 500 or isinstance(error, scorer.MetricFailed):
        _log(error)
    if context.is_api:
        return _problem_document(failure)
    if request.method == "POST" and is_from_this_site(context):
        failure = replace(
            failure, action=context.address, typed=failure.typed or typed_fields(context.form)
        )
        if response := await run_in_threadpool(_back_to_form, context, error, failure):
            return response
    elif isinstance(error, NeedsAuthenticator):
        return context.done(str(error), "/account/two-step")
    elif isinstance(error, NotSignedIn):
        query = request.scope["query_string"].decode("latin-1")
        return _to_login(context, f"{quote(request.scope['path'])}?{query}".rstrip("?"))
    return _error_page(context, failure)


def _back_to_form(context: RequestContext, error: Exception, failure: Failure) -> Response | None:
    """Redirects to the page that the form was on, by way of the login if need be."""
    page = _page_of_form(context)
    if isinstance(error, NeedsAuthenticator):
        return context.done(str(error), "/account/two-step")
    if isinstance(error, NotSignedIn):
        if not page:
            return _to_login(context, "/dashboard")
        failure = replace(failure, status=200, message=_WAS_LOGGED_OUT, headers={})
    if not page or failure.status >= 500:
        return None
    try:
        address = keep_failure(context, page, failure)
    except (Throttled, *_OUTAGES):
        return None
    finally:
        context.db.close()
    return (
        _to_login(context, address) if isinstance(error, NotSignedIn) else context.done(to=address)
    )


def _page_of_form(context: RequestContext) -> str:
    """Finds the form's page. An upload that was refused unread names it only as Referer."""
    if page := context.form.get("_page"):
        return local_address(str(page))
    if found := re.fullmatch(
        r"https?://[^/]+(/[^?]*)\??(.*)", context.request.headers.get("referer", "")
    ):
        return local_address(without_refused_form(*found.groups()))
    return ""


def _to_login(context: RequestContext, back: str) -> Response:
    return context.done("Log in to carry on.", f"/login?next={quote(back)}")


def _error_page(context: RequestContext, failure: Failure) -> Response:
    """Shows the failure with whatever was typed, since there is no form to go back to."""
    typed = failure.typed or (context.failure.typed if context.failure else ())
    context.failure = None
    response = context.page(
        "error.html",
        failure.status,
        title=HTTPStatus(failure.status).phrase,
        failure=failure,
        typed=typed,
    )
    response.headers.update(failure.headers)
    return response


def _allowed_methods(request: Request) -> str:
    """Lists the methods of every route at the address. The router names only the first's."""
    here = [route for route in request.app.routes if route.path_regex.match(request.scope["path"])]
    methods = {method for route in here for method in route.methods}
    return ", ".join(sorted(methods | {"HEAD"} if "GET" in methods else methods))


def _failure_of(error: Exception) -> Failure:
    match error:
        case scorer.MetricFailed():
            advice = "No attempt was spent. Please pass this on to the organisers:"
            return Failure(HTTPStatus.FAILED_DEPENDENCY, f"{advice} {error}")
        case scorer.Refused():
            status = 413 if any(each.code == "too_large" for each in error.problems) else 422
            message = "These files were not accepted. Nothing was stored and no attempt was spent."
            return Failure(status, message, problems=error.to_dict()["problems"])
        case RequestValidationError():
            fields = {_field(e["loc"]): plain_message(e) for e in error.errors()}
            return Failure(422, "Some of what was sent needs correcting.", fields=fields)
        case Invalid() if error.field:
            return Failure(422, str(error), fields={error.field: str(error)})
        case StaleForm():
            return Failure(error.status, str(error), fields=error.fields, typed=error.typed)
        case NeedsConfirmation():
            return Failure(error.status, str(error), confirmation=error.key)
        case Throttled():
            return Failure(429, str(error), headers={"Retry-After": str(error.seconds)})
        case PortalError():
            headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else {}
            return Failure(error.status, str(error), headers=headers)
        case HTTPException() if error.detail.startswith("Too many files"):
            return Failure(413, f"{error.detail} Put them in one zip.")
        case HTTPException():
            message = str(NotFound()) if error.status_code == 404 else error.detail
            return Failure(error.status_code, message, headers=error.headers or {})
        case ClientDisconnect():
            return Failure(400, "The upload was cut off.")
        case _ if isinstance(error, _OUTAGES):
            message = f"The server cannot reach its database or disk just now. {_SAFE_TO_RETRY}"
            return Failure(503, message, headers={"Retry-After": "5"})
    return Failure(500, f"Something went wrong on the server. {_SAFE_TO_RETRY}")


def _field(location: tuple[str | int, ...]) -> str:
    return str(location[1] if len(location) > 1 else location[0])


def _problem_document(failure: Failure) -> Response:
    document: dict[str, object] = {
        "type": "about:blank",
        "title": HTTPStatus(failure.status).phrase,
        "status": failure.status,
        "detail": failure.message,
    }
    if failure.status in (413, 422):
        messages = [f"{name}: {text}" for name, text in failure.fields.items()] or [failure.message]
        code = "too_large" if failure.status == 413 else "bad_request"
        plain = [{"code": code, "video": None, "message": message} for message in messages]
        document["problems"] = failure.problems or plain
    return JSONResponse(document, failure.status, failure.headers, PROBLEM_JSON)


def _log(error: Exception) -> None:
    """Logs an error's place and kind. Its message could quote labels or secrets."""
    frames = traceback.extract_tb(error.__traceback__)
    cause = getattr(error, "orig", error)
    structlog.get_logger().error(
        "request failed",
        error=type(cause).__name__,
        reason=str(cause)[:300] if isinstance(error, _OUTAGES) else None,
        trace=[f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames[-12:]],
    )
