"""Every route states who may call it. That is checked before a byte of an upload is read."""

import hmac
import re
from collections.abc import Callable, Coroutine
from contextlib import nullcontext
from dataclasses import replace
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from app.accounts.login import actor_for
from app.consent.asking import require_consent
from app.core.actor import ANONYMOUS, Actor
from app.core.errors import Forbidden, NotFound, NotSignedIn, PortalError
from app.eula.gate import require_reader
from app.web.forms.csrf import is_from_this_site, require_own_form
from app.web.forms.refused import kept_failure
from app.web.forms.repeated import answer_once, earlier_answer
from app.web.http.bodies import FORM_LIMIT, BodyLimit, read_body
from app.web.http.context import RequestContext
from app.web.http.workers import worker_for

Handler = Callable[[Request], Coroutine[Any, Any, Response]]
Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class Access(StrEnum):
    # Probes and the like: nobody is looked up, so they answer while the database is away.
    OPEN = "open"
    PUBLIC = "public"
    SIGNED_IN = "signed in"
    APPROVED = "approved"
    # Of the challenge in the address or, where that names none, of any challenge.
    ORGANISER = "organiser"
    ADMIN = "administrator"
    MONITOR = "monitor"


class NeedsAuthenticator(Forbidden):
    pass


def routes(access: Access, prefix: str = "", **options: Any) -> APIRouter:
    route_class = type("GuardedRoute", (GuardedRoute,), {"access": access})
    is_api = prefix.startswith("/api/")
    return APIRouter(prefix=prefix, route_class=route_class, include_in_schema=is_api, **options)


def accepts(limit: Callable[[RequestContext], BodyLimit]) -> Callable[[Endpoint], Endpoint]:
    """Lets an endpoint take more than a small form, up to the limit."""

    def mark(endpoint: Endpoint) -> Endpoint:
        endpoint.__dict__["body_limit"] = limit
        return endpoint

    return mark


def heavy_if(test: Callable[[RequestContext], bool]) -> Callable[[Endpoint], Endpoint]:
    """Makes the requests that meet the test take turns, since each needs much memory."""

    def mark(endpoint: Endpoint) -> Endpoint:
        endpoint.__dict__["is_heavy"] = test
        return endpoint

    return mark


def cached(endpoint: Endpoint) -> Endpoint:
    """Lets all participants share the endpoint's response until anything changes."""
    endpoint.__dict__["is_cached"] = True
    return endpoint


class GuardedRoute(APIRoute):
    access: ClassVar[Access]

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        limit_for = self.endpoint.__dict__.get("body_limit")
        is_heavy = self.endpoint.__dict__.get("is_heavy")

        def admit(context: RequestContext) -> BodyLimit:
            _check_access(context, self.access)
            limit: BodyLimit = limit_for(context) if limit_for else FORM_LIMIT
            context.is_heavy = bool(is_heavy and is_heavy(context))
            context.db.commit()  # frees the connection while a slow body arrives
            return limit

        async def handle_form(context: RequestContext) -> Response:
            with context.refusing_stale():
                return await handle(context.request)

        async def answer_form(context: RequestContext) -> Response:
            try:
                if limit_for:
                    await read_body(context, await run_in_threadpool(admit, context))
                else:
                    # Read first, so that what was typed can be kept if the session has ended.
                    await read_body(context, FORM_LIMIT)
                    await run_in_threadpool(admit, context)
                require_own_form(context)
            except PortalError:
                if is_from_this_site(context) and (response := await earlier_answer(context)):
                    return response
                raise
            confirmed = frozenset(map(str, context.form.getlist("_confirmed")))
            context.actor = replace(context.actor, confirmed=confirmed)
            require_consent(context.db, context.actor)
            return await answer_once(context, lambda: handle_form(context))

        async def guarded(request: Request) -> Response:
            context = request.scope["context"] = RequestContext(request)
            has_body = request.method not in ("GET", "HEAD")
            is_awaited = has_body and self.access in (Access.SIGNED_IN, Access.APPROVED)
            try:
                with request.app.state.backlog.holding(context) if is_awaited else nullcontext():
                    if has_body and not context.is_api:
                        return await answer_form(context)
                    limit = await run_in_threadpool(admit, context)
                    if has_body:
                        await read_body(context, limit)
                    async with worker_for(context):
                        return await handle(context.request)
            finally:
                if context.db.postponed:
                    await run_in_threadpool(context.db.write_postponed)
                context.db.close()
                await context.request.close()

        async def remembered(request: Request) -> Response:
            reply: Response = await request.app.state.response_cache.get(request, guarded)
            return reply

        if self.access is Access.OPEN:
            return handle
        return remembered if self.endpoint.__dict__.get("is_cached") else guarded


def _check_access(context: RequestContext, access: Access) -> None:
    scope = context.request.scope
    # PostgreSQL cannot compare text that holds this character.
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        raise NotFound
    if access is Access.MONITOR:
        expected = context.site.settings.metrics_token
        given = context.bearer_token.encode()
        if not expected or not hmac.compare_digest(given, expected.get_secret_value().encode()):
            raise NotSignedIn("Send FERA_METRICS_TOKEN as a bearer token.")
        return
    actor = context.actor = _identify(context, access)
    require_consent(context.db, actor)
    if context.request.method == "GET":
        context.failure = kept_failure(context)
    if access is not Access.PUBLIC and actor.id is None:
        if context.is_api and context.bearer_token:
            raise NotSignedIn("This token is incomplete or revoked. Make one on your account page.")
        raise NotSignedIn("Log in, or send an API token as “Authorization: Bearer TOKEN”.")
    if access is Access.APPROVED:
        require_reader(context.db, actor, context.challenge)
    if access in (Access.ORGANISER, Access.ADMIN):
        _require_role(context, access)


def _require_role(context: RequestContext, access: Access) -> None:
    actor = context.actor
    if actor.needs_authenticator:
        raise NeedsAuthenticator("Organisers need two-step login. Set it up to carry on.")
    if access is Access.ADMIN:
        actor.require_admin()
    elif not actor.organises_any:
        raise Forbidden("Only organisers can do this.")
    elif "slug" in context.request.path_params:
        actor.require_organiser(context.challenge.id)


def _identify(context: RequestContext, access: Access) -> Actor:
    if not (credential := context.credential):
        return ANONYMOUS
    actor = actor_for(context.db, *credential)
    preview = "" if context.is_api else context.cookie("preview")
    if preview and access in (Access.ORGANISER, Access.ADMIN):
        # However an organiser gets back to their own pages, the preview ends there.
        context.set_cookie("preview", "")
    elif re.fullmatch(r"[0-9]{1,9}", preview) and actor.organises(int(preview)):
        return replace(actor, previewed=int(preview))
    return actor
