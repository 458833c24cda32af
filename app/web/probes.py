"""Health, readiness, metrics and static files."""

import os

import anyio
from anyio.lowlevel import RunVar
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
from app.dashboard.organisers import totals
from app.web.http.access import Access, routes
from app.web.http.context import Context
from app.web.rendering import STATIC

unguarded = routes(Access.OPEN)
monitor = routes(Access.MONITOR)
_STATIC_FILES = {path.name: path for path in STATIC.iterdir()}
_READY_SECONDS = 3
_probe_threads = RunVar[anyio.CapacityLimiter]("probe threads")


@unguarded.get("/healthz")
async def health() -> Response:
    return JSONResponse({"status": "ok"})


@unguarded.get("/readyz")
async def readiness(request: Request) -> Response:
    """Asks the database in a thread of its own, which is left behind if no answer comes."""
    if not _probe_threads.get(None):
        _probe_threads.set(anyio.CapacityLimiter(1))
    with anyio.fail_after(_READY_SECONDS):
        await anyio.to_thread.run_sync(
            request.app.state.site.revision, abandon_on_cancel=True, limiter=_probe_threads.get()
        )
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
