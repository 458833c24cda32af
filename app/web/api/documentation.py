"""The OpenAPI document, and a page made from it that needs no script and no network."""

from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic import TypeAdapter

from app.core.tables import Json
from app.web.api.routers import ERRORS, as_json
from app.web.api.schemas import ProblemDocument
from app.web.http.access import Access, GuardedRoute, routes
from app.web.http.context import Context

unguarded, public = routes(Access.OPEN), routes(Access.PUBLIC)

INTRODUCTION = (
    "Everything a participant does after approval. Make a token on your account page and send it "
    "as `Authorization: Bearer TOKEN`. Errors are RFC 9457 problem documents."
)
# The access check reads these before any endpoint runs, so no signature declares them.
_PLACE_PARAMETERS: dict[str, list[Json]] = {
    "{slug}": [{"name": "slug", "in": "path", "required": True, "schema": {"type": "string"}}],
    "{track}": [
        {"name": "track", "in": "path", "required": True, "schema": {"type": "string"}},
        {
            "name": "phase",
            "in": "query",
            "description": "A phase's short name. Default: the current phase.",
            "schema": {"type": "string"},
        },
    ],
}


def _document(app: FastAPI) -> Json:
    document = app.openapi()
    components = document["components"]
    if "securitySchemes" in components:
        return document
    problem = TypeAdapter(ProblemDocument).json_schema(ref_template="#/components/schemas/{model}")
    components["schemas"] |= problem.pop("$defs") | {"ProblemDocument": problem}
    for route in app.routes:
        if isinstance(route, GuardedRoute) and route.include_in_schema:
            operation = document["paths"][route.path][min(route.methods or ()).lower()]
            place = [p for key, ps in _PLACE_PARAMETERS.items() if key in route.path for p in ps]
            operation["parameters"] = place + operation.get("parameters", [])
            optional: list[Json] = [{}] if route.access is Access.PUBLIC else []
            operation["security"] = [{"token": []}, *optional]
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return document


@unguarded.get("/openapi.json")
async def openapi(request: Request) -> Response:
    return as_json(_document(request.app))


@public.get("/docs")
async def reference(context: Context) -> Response:
    document = _document(context.request.app)
    return context.page("api.html", document=document, errors=ERRORS, type_of=_type_of)


def _type_of(schema: dict[str, Any]) -> str:
    if "$ref" in schema:
        return str(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return " or ".join(map(_type_of, schema["anyOf"]))
    if "enum" in schema:
        return " | ".join(schema["enum"])
    if schema.get("type") == "array":
        return f"list of {_type_of(schema['items'])}"
    is_file = "contentMediaType" in schema or schema.get("format") == "binary"
    return "file" if is_file else str(schema.get("format") or schema.get("type", "any"))
