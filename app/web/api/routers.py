"""What the API's routers share, most of it for the OpenAPI document."""

from typing import Any

import pydantic_core
from fastapi import APIRouter, Response

from app.web.http.access import Access, routes
from app.web.http.errors import PROBLEM_JSON

CHALLENGE = "/challenges/{slug}"
ROUND = CHALLENGE + "/tracks/{track}"

ERRORS = {
    400: "The request cannot be parsed",
    401: "No valid token",
    403: "Not approved, or the phase is not open",
    404: "No such challenge, track, phase or record",
    409: "No attempts left, or another conflict with the present state",
    413: "Too large",
    416: "The range lies outside the file",
    422: "Refused; `problems` lists why",
    424: "The package of the track's metric is missing or has failed; no attempt was spent",
    429: "Too many requests; see `Retry-After`",
    503: "Database or disk unavailable; trying again is safe",
}
_PROBLEM = {PROBLEM_JSON: {"schema": {"$ref": "#/components/schemas/ProblemDocument"}}}


def api_routes(access: Access, prefix: str = "") -> APIRouter:
    responses = {
        status: {"description": why, "content": _PROBLEM} for status, why in ERRORS.items()
    }
    return routes(
        access,
        f"/api/v1{prefix}",
        responses=responses,
        generate_unique_id_function=lambda route: route.name,
    )


def binary(*media_types: str, statuses: tuple[int, ...] = (200,)) -> dict[str, Any]:
    """Route options for a reply that is a file."""
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    described = {status: {"description": "The file", "content": content} for status in statuses}
    return {"response_class": Response, "responses": described}


def as_json(value: object, status: int = 200) -> Response:
    return Response(pydantic_core.to_json(value), status, media_type="application/json")
