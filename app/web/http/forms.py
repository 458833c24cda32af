"""A refused form is shown again on its own page, with what was typed and what is wrong."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from fastapi import Request, Response
from starlette.datastructures import FormData
from starlette.types import Receive, Scope, Send

_CONNECTION_KEYS = ("type", "asgi", "http_version", "scheme", "server", "client", "headers")


@dataclass(frozen=True)
class Failure:
    status: int
    message: str
    action: str = ""
    typed: FormData = field(default_factory=FormData)
    fields: Mapping[str, str] = field(default_factory=dict)
    problems: Sequence[Mapping[str, object]] = ()
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class FormState:
    """What a template needs to draw one form's fields."""

    prefix: str
    failure: Failure | None

    def value(self, name: str, stored: object) -> object:
        if self.failure:
            return self.failure.typed.get(name, "")
        return "" if stored is None else stored

    def is_ticked(self, name: str, value: str, stored: bool) -> bool:
        return value in self.failure.typed.getlist(name) if self.failure else stored

    def error(self, name: str) -> str:
        return self.failure.fields.get(name, "") if self.failure else ""


class RedisplayForm(Response):
    """Answers by running a GET of the form's page, access check and all, with the failure."""

    def __init__(self, request: Request, page: str, failure: Failure) -> None:
        super().__init__()
        path, _, query = page.partition("#")[0].partition("?")
        self.app, self.failure = request.app, failure
        self.scope = {key: request.scope.get(key) for key in _CONNECTION_KEYS} | {
            "method": "GET",
            "path": unquote(path),
            "query_string": query.encode(),
            "failure": failure,
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.app(self.scope, receive, send)
