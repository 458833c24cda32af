"""Health, readiness, metrics and static files."""

import os

from fastapi import Request, Response
from fastapi.responses import FileResponse, JSONResponse
from prometheus_client import (
    CONTENT_TYPE_LATEST,
    REGISTRY,
    CollectorRegistry,
    generate_latest,
    multiprocess,
)

from app.core.actor import COMMAND_LINE
from app.core.errors import NotFound
from app.oversight.tasks import totals
from app.web.http.access import Access, routes
from app.web.http.context import Context
from app.web.rendering import STATIC

unguarded = routes(Access.OPEN)
monitor = routes(Access.MONITOR)
_STATIC_FILES = {path.name: path for path in STATIC.iterdir()}


@unguarded.get("/healthz")
async def health() -> Response:
    return JSONResponse({"status": "ok"})


@unguarded.get("/readyz")
def readiness(request: Request) -> Response:
    request.app.state.site.revision()
    return JSONResponse({"status": "ready"})


@unguarded.get("/static/{name}")
async def static_file(name: str) -> Response:
    if name not in _STATIC_FILES:
        raise NotFound
    # Pages name these with a hash of their content.
    return FileResponse(_STATIC_FILES[name], headers={"Cache-Control": "max-age=31536000"})


@monitor.get("/metrics")
def metrics(context: Context) -> Response:
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        registry = CollectorRegistry()
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    counts = totals(context.db, COMMAND_LINE).items()
    gauges = "".join(f"# TYPE fera_{name} gauge\nfera_{name} {count}\n" for name, count in counts)
    return Response(generate_latest(registry) + gauges.encode(), media_type=CONTENT_TYPE_LATEST)
