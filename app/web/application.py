"""Puts the web application together."""

import gc
import logging
import os
import pkgutil
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module
from importlib.metadata import version
from types import ModuleType

import structlog
from fastapi import APIRouter, FastAPI
from fastapi.concurrency import run_in_threadpool

from app import web
from app.core.settings import Settings
from app.core.site import Site
from app.operations.background import background_work
from app.submissions.warming import warm_up
from app.web.api import documentation
from app.web.http.access import GuardedRoute
from app.web.http.backlog import Backlog
from app.web.http.errors import handle_errors
from app.web.http.middleware import SiteMiddleware
from app.web.http.response_cache import ResponseCache
from app.web.http.workers import size_thread_pool


def create_app(site: Site) -> FastAPI:
    app = routed_app(site)
    app.add_middleware(SiteMiddleware, uses_tls=site.settings.uses_tls)
    return app


def routed_app(site: Site, is_static_copy: bool = False) -> FastAPI:
    """Makes the application without its middleware, which logs and counts each request."""
    app = FastAPI(
        title=f"{site.settings.site_name} API",
        version=version("fera-portal"),
        description=documentation.INTRODUCTION,
        routes=[route for module in _route_modules() for route in _guarded_routes(module)],
        openapi_url=None,
        redirect_slashes=False,  # it would build an address from the Host header
        telemetry={"tracing": False, "metrics": False, "logs": False},
        lifespan=_lifespan,
    )
    app.state.site, app.state.is_static_copy = site, is_static_copy
    app.state.response_cache, app.state.backlog = ResponseCache(site), Backlog(site)
    handle_errors(app)
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    size_thread_pool()
    await run_in_threadpool(warm_up, app.state.site)
    with background_work(app.state.site):
        async with app.state.backlog.reporting():
            yield
    app.state.site.engine.dispose()


def _route_modules() -> list[ModuleType]:
    """Lists every module of `app.web`, so that a new file of routes needs no registering."""
    found = pkgutil.walk_packages(web.__path__, f"{web.__name__}.")
    # Routes are tried in this order, so the organisers' many and quiet ones come last.
    names = sorted((module.name for module in found), key=lambda name: ".admin" in name)
    return [import_module(name) for name in names]


def _guarded_routes(module: ModuleType) -> Iterator[GuardedRoute]:
    for router in vars(module).values():
        for route in router.routes if isinstance(router, APIRouter) else ():
            if not isinstance(route, GuardedRoute):
                raise TypeError(f"A route in {module.__name__} declares no access rule.")
            yield route


def worker_app() -> FastAPI:
    """Makes the application that each process of `fera serve` runs."""
    site = Site(Settings())
    # The system's temporary folder may be in memory, and uploads can be gigabytes.
    tempfile.tempdir = str(site.scratch)
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.processors.JSONRenderer(),
        ],
        wrapper_class=structlog.make_filtering_bound_logger(logging.INFO),
        logger_factory=lambda *_: _StandardOutput(),
        cache_logger_on_first_use=True,
    )
    app = create_app(site)
    # Otherwise each full collection walks every imported object, and some request waits for it.
    gc.freeze()
    # Ranking a large board makes thousands of objects, and collecting every 700 is a fifth of it.
    gc.set_threshold(20_000)
    return app


class _StandardOutput:
    def info(self, line: str) -> None:
        # A full disk under the log must not fail the request.
        with suppress(OSError):
            os.write(1, f"{line}\n".encode())

    error = info
