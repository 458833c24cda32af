"""Shares the threads out, so that no kind of request can starve the others."""

import asyncio

import anyio.to_thread
from anyio.lowlevel import RunVar

from app.core.engine import THREADS
from app.web.http.context import RequestContext
from app.web.http.forms import PASSWORD_FIELDS

# Hashing a password is slow on purpose, so forms with one have a few threads of their own.
_PASSWORD_THREADS = 2
# For admitting requests and writing uploads to disk, which must go on while every handler is busy.
_SPARE_THREADS = 16
_QUEUES: RunVar[tuple[asyncio.Semaphore, asyncio.Semaphore]] = RunVar("queues")


def size_thread_pool() -> None:
    limiter = anyio.to_thread.current_default_thread_limiter()
    limiter.total_tokens = THREADS + _PASSWORD_THREADS + _SPARE_THREADS


def worker_for(context: RequestContext) -> asyncio.Semaphore:
    """Returns the queue that a request waits in before its handler runs."""
    if not _QUEUES.get(None):
        _QUEUES.set((asyncio.Semaphore(THREADS), asyncio.Semaphore(_PASSWORD_THREADS)))
    ordinary, with_password = _QUEUES.get()
    return ordinary if PASSWORD_FIELDS.isdisjoint(context.form) else with_password
