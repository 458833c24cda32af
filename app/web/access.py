"""Every route states who may call it. That is checked before a byte of the body is read."""

import hmac
from collections.abc import Callable, Coroutine
from dataclasses import replace
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute

from app.accounts.login import actor_for
from app.core.actor import ANONYMOUS, Actor
from app.core.errors import Forbidden, NotFound, NotSignedIn
from app.eula.gate import require_reader
from app.web.bodies import FORM_LIMIT, BodyLimit, read_body
from app.web.visit import GUEST_PREFIX, Visit

Handler = Callable[[Request], Coroutine[Any, Any, Response]]
Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])


class Access(StrEnum):
    # Probes and the like: nobody is looked up, so they answer while the database is away.
    OPEN = "open"
    PUBLIC = "public"
    SIGNED_IN = "signed in"
    APPROVED = "approved"
    ORGANISER = "organiser"
    MONITOR = "monitor"


class NeedsAuthenticator(Forbidden):
    pass


def routes(access: Access, prefix: str = "", **options: Any) -> APIRouter:
    route_class = type("GuardedRoute", (GuardedRoute,), {"access": access})
    is_api = prefix.startswith("/api/")
    return APIRouter(prefix=prefix, route_class=route_class, include_in_schema=is_api, **options)


def accepts(limit: Callable[[Visit], BodyLimit]) -> Callable[[Endpoint], Endpoint]:
    """For an endpoint that takes more than a small form."""

    def mark(endpoint: Endpoint) -> Endpoint:
        endpoint.__dict__["body_limit"] = limit
        return endpoint

    return mark


def cached(endpoint: Endpoint) -> Endpoint:
    """Lets the same caller's same request be answered from memory until anything changes."""
    endpoint.__dict__["is_cached"] = True
    return endpoint


class GuardedRoute(APIRoute):
    access: ClassVar[Access]

    def get_route_handler(self) -> Handler:
        handle = super().get_route_handler()
        limit_for = self.endpoint.__dict__.get("body_limit", lambda _: FORM_LIMIT)

        def admit(visit: Visit) -> BodyLimit:
            _check_access(visit, self.access)
            limit: BodyLimit = limit_for(visit)
            visit.db.commit()  # frees the connection while a slow body arrives
            return limit

        async def guarded(request: Request) -> Response:
            visit = request.scope["visit"] = Visit(request)
            try:
                limit = await run_in_threadpool(admit, visit)
                if request.method not in ("GET", "HEAD"):
                    await read_body(visit, limit)
                return await handle(visit.request)
            finally:
                visit.db.close()
                await visit.request.close()

        async def remembered(request: Request) -> Response:
            reply: Response = await request.app.state.replies.get(request, guarded)
            return reply

        if self.access is Access.OPEN:
            return handle
        return remembered if self.endpoint.__dict__.get("is_cached") else guarded


def _check_access(visit: Visit, access: Access) -> None:
    scope = visit.request.scope
    # PostgreSQL cannot compare text that holds this character.
    if "\0" in scope["path"] or b"%00" in scope["query_string"]:
        raise NotFound
    if access is Access.MONITOR:
        expected = visit.site.settings.metrics_token
        given = _bearer_token(visit).encode()
        if not expected or not hmac.compare_digest(given, expected.get_secret_value().encode()):
            raise NotSignedIn("Send FERA_METRICS_TOKEN as a bearer token.")
        return
    actor = visit.actor = _identify(visit, access)
    if access is not Access.PUBLIC and actor.id is None:
        if visit.is_api and _bearer_token(visit):
            raise NotSignedIn("This token is incomplete or revoked. Make one on your account page.")
        raise NotSignedIn("Log in, or send a valid API token.")
    if access is Access.APPROVED:
        require_reader(visit.db, actor, visit.challenge)
    if access is Access.ORGANISER:
        if actor.needs_authenticator:
            raise NeedsAuthenticator("Organisers need two-step login. Set it up to carry on.")
        actor.require_organiser()


def _identify(visit: Visit, access: Access) -> Actor:
    """The API knows only tokens and pages only cookies, so the API needs no CSRF check."""
    secret = _bearer_token(visit) if visit.is_api else visit.cookie("session")
    if not secret or secret.startswith(GUEST_PREFIX):
        return ANONYMOUS
    actor = actor_for(visit.db, "api" if visit.is_api else "session", secret)
    is_preview = visit.cookie("preview") and not visit.is_api and access is not Access.ORGANISER
    if actor.is_organiser and is_preview:
        return replace(actor, is_organiser=False, is_previewing=True)
    return actor


def _bearer_token(visit: Visit) -> str:
    scheme, _, token = visit.request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""
