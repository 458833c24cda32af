"""One request: who sent it, what it is about, and the usual ways to answer."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from ipaddress import ip_network
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData

from app.challenges.lookup import get_challenge
from app.challenges.rounds import get_round
from app.core.actor import ANONYMOUS, Actor
from app.core.site import Site
from app.models.challenges import Challenge, Round
from app.web.forms.records import values_at
from app.web.forms.stale import fingerprints, require_unchanged
from app.web.forms.state import Failure, FormState, TypedFields
from app.web.http.arrival import time_since_arrival
from app.web.rendering import TEMPLATES

# A visitor who is not logged in gets a cookie that only backs the forms' CSRF token.
GUEST_PREFIX = "guest_"
# The query parameter that names a refused form for a page to show.
REFUSED_FORM = "refused"
# Other cookies end when the browser closes.
_COOKIE_SECONDS = {"device": 365 * 24 * 3600}


class RequestContext:
    def __init__(self, request: Request) -> None:
        self.request = request
        self.site: Site = request.app.state.site
        self.db = self.site.session()
        self.actor: Actor = ANONYMOUS
        self.form = FormData()
        # The arrival of the headers at first, and of the last byte once the body is read.
        self.received_at: datetime = self.site.clock() - time_since_arrival(request.scope)
        self.is_read = False
        self.failure: Failure | None = None
        self.is_heavy = False
        self._cookies: dict[str, str] = {}
        self._form_actions: list[str] = []

    @property
    def is_api(self) -> bool:
        return str(self.request.scope["path"]).startswith(("/api/", "/metrics", "/readyz"))

    @property
    def is_static_copy(self) -> bool:
        """Tells whether the page goes into a file, where nobody can log in or take part."""
        return bool(self.request.app.state.is_static_copy)

    @property
    def credential(self) -> tuple[Literal["api", "session"], str] | None:
        """The purpose and secret that the request carries, or None for a guest.

        The API knows only tokens and pages only cookies, so the API needs no CSRF check.
        """
        if self.is_api:
            return ("api", self.bearer_token) if self.bearer_token else None
        secret = self.cookie("session")
        return ("session", secret) if secret and not secret.startswith(GUEST_PREFIX) else None

    @property
    def bearer_token(self) -> str:
        scheme, _, token = self.request.headers.get("authorization", "").partition(" ")
        return token.strip() if scheme.lower() == "bearer" else ""

    @property
    def client(self) -> str:
        """The client's address. An IPv6 subscriber has a whole /64, which counts as one."""
        host = self.request.client.host if self.request.client else ""
        if ":" not in host or "." in host:
            return host
        try:
            return str(ip_network(f"{host}/64", strict=False))
        except ValueError:
            return host

    @property
    def address(self) -> str:
        """The request's path and query, without the name of a refused form."""
        return without_refused_form(
            quote(self.request.scope["path"]), self.request.scope["query_string"].decode("latin-1")
        )

    @cached_property
    def round(self) -> Round:
        """The round in the address, fixed early so that a slow upload keeps its phase."""
        path, phase = self.request.path_params, self.request.query_params.get("phase")
        return get_round(self.db, self.actor, path["slug"], path["track"], phase, self.received_at)

    @cached_property
    def challenge(self) -> Challenge:
        if "track" in self.request.path_params:
            return self.round.challenge
        return get_challenge(self.db, self.actor, self.request.path_params["slug"])

    def cookie(self, name: str) -> str:
        return self._cookies.get(name, self.request.cookies.get(self._cookie_name(name), ""))

    def set_cookie(self, name: str, value: str) -> None:
        """Sets a cookie with the response. An empty value removes it."""
        self._cookies[name] = value

    @property
    def csrf_token(self) -> str:
        if not self.cookie("session"):
            self.set_cookie("session", GUEST_PREFIX + secrets.token_hex(24))
        return hashlib.sha256(f"csrf {self.cookie('session')}".encode()).hexdigest()

    @cached_property
    def once(self) -> str:
        """A random value for this page's forms, which shows when one is sent twice."""
        return secrets.token_hex(16)

    def fingerprints_for(self, action: str) -> str:
        """Gives the hidden field `_stored` of a form with this address, or nothing."""
        return fingerprints(values_at(self.db, self.actor, action))

    @contextmanager
    def refusing_stale(self) -> Iterator[None]:
        """Lets transactions begin only while the form's record is as its page showed it."""

        def check() -> None:
            require_unchanged(self.form, values_at(self.db, self.actor, self.address))

        self.db.precondition = check if self.form.get("_stored") else None
        try:
            yield
        finally:
            self.db.precondition = None

    def form_state(self, action: str) -> FormState:
        self._form_actions.append(action)
        failed = self.failure if self.failure and self.failure.action == action else None
        return FormState(f"f{len(self._form_actions)}", failed)

    @property
    def typed_without_form(self) -> TypedFields:
        """What was typed into a refused form that the page has not drawn again."""
        failure = self.failure
        if not failure or failure.confirmation or failure.action in self._form_actions:
            return ()
        return failure.typed

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        if notice := unquote(self.cookie("notice")):
            self.set_cookie("notice", "")
        html = TEMPLATES.get_template(template).render(
            context=self, actor=self.actor, now=self.site.clock(), notice=notice, **values
        )
        if self.failure and status == 200:
            return self._with_cookies(HTMLResponse(html, self.failure.status, self.failure.headers))
        return self._with_cookies(HTMLResponse(html, status))

    def done(self, notice: str = "", to: str = "") -> Response:
        """Redirects, by default to the page that the form was on."""
        if notice:
            self.set_cookie("notice", quote(notice))
        target = local_address(to or str(self.form.get("_page", "")))
        return self._with_cookies(RedirectResponse(target, 303))

    def _cookie_name(self, name: str) -> str:
        return f"__Host-fera_{name}" if self.site.settings.uses_tls else f"fera_{name}"

    def _with_cookies(self, response: Response) -> Response:
        for name, value in self._cookies.items():
            response.set_cookie(
                self._cookie_name(name),
                value,
                max_age=_COOKIE_SECONDS.get(name) if value else 0,
                secure=self.site.settings.uses_tls,
                httponly=True,
                samesite="lax",
            )
        return response


def without_refused_form(path: str, query: str) -> str:
    kept = [part for part in query.split("&") if part and not part.startswith(f"{REFUSED_FORM}=")]
    return f"{path}?{'&'.join(kept)}" if kept else path


def local_address(address: str) -> str:
    """Returns the address or, if it could lead off this site, that of the home page."""
    is_local = address.startswith("/") and not address.startswith("//")
    return address if is_local and "\\" not in address and address.isprintable() else "/"


async def _current(request: Request) -> RequestContext:
    context: RequestContext = request.scope["context"]
    return context


Context = Annotated[RequestContext, Depends(_current)]
