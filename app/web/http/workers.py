"""Shares the threads out, so that no kind of request can starve the others."""

import asyncio
from dataclasses import dataclass

import anyio.to_thread
from anyio.lowlevel import RunVar

from app.core.engine import THREADS
from app.web.forms.state import PASSWORD_FIELDS
from app.web.http.context import RequestContext

# Hashing a password is slow on purpose, so forms with one have a few threads of their own.
_PASSWORD_THREADS = 2
# An upload of a million frames takes hundreds of megabytes, so such uploads take turns.
# With two at a time, one can be parsed while the other waits for the disk.
_HEAVY_THREADS = 2
# For admitting requests and writing uploads to disk, which must go on while every handler is busy.
_SPARE_THREADS = 16


@dataclass(frozen=True)
class _Queues:
    ordinary: asyncio.Semaphore
    with_password: asyncio.Semaphore
    heavy: asyncio.Semaphore


_QUEUES: RunVar[_Queues] = RunVar("queues")


def size_thread_pool() -> None:
    limiter = anyio.to_thread.current_default_thread_limiter()
    limiter.total_tokens = THREADS + _PASSWORD_THREADS + _HEAVY_THREADS + _SPARE_THREADS


def worker_for(context: RequestContext) -> asyncio.Semaphore:
    """Returns the queue that a request waits in before its handler runs."""
    if not _QUEUES.get(None):
        sizes = THREADS, _PASSWORD_THREADS, _HEAVY_THREADS
        _QUEUES.set(_Queues(*map(asyncio.Semaphore, sizes)))
    queues = _QUEUES.get()
    if context.is_heavy:
        return queues.heavy
    return queues.ordinary if PASSWORD_FIELDS.isdisjoint(context.form) else queues.with_password
