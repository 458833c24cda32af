"""Runs commands and sends requests in this process, which is much quicker than starting one."""

import atexit
import sys
from contextlib import ExitStack
from functools import cache

import httpx2
from anyio.from_thread import start_blocking_portal
from typer.testing import CliRunner

from app.cli.main import cli


def invoke(*arguments, environment=None, stdin=None):
    """Runs `fera ...` without a terminal."""
    words = list(map(str, arguments))
    return CliRunner().invoke(cli, words, stdin, environment, catch_exceptions=False)


class InProcess(httpx2.BaseTransport):
    """Takes half the time of Starlette's test client, which starts a loop for each request."""

    def __init__(self, app, address):
        self._transport = httpx2.ASGITransport(app, client=(address, 1))

    def handle_request(self, request):
        return _event_loop().call(self._answer, request)

    async def _answer(self, request):
        async def body():  # read only if the application asks for it
            yield request.read()

        sent = httpx2.Request(request.method, request.url, content=body())
        sent.headers = request.headers
        answer = await self._transport.handle_async_request(sent)
        content = b"".join([chunk async for chunk in answer.stream])
        stream = httpx2.ByteStream(content)
        return httpx2.Response(answer.status_code, headers=answer.headers, stream=stream)


@cache
def _event_loop():
    running = ExitStack()
    atexit.register(running.close)
    return running.enter_context(
        start_blocking_portal(backend_options={"use_uvloop": sys.platform != "win32"})
    )
