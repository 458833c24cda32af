"""Tells when a request reached this machine, however busy the server was at the time."""

import socket
import struct
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

# In Linux's `struct tcp_info`, the milliseconds since data last came in.
_LAST_DATA_RECEIVED = struct.Struct("52xI")


class TimedProtocol(HttpToolsProtocol):
    """Notes in the scope of each request that may change something when its last byte came in."""

    def on_headers_complete(self) -> None:
        self._note_arrival()
        super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._note_arrival()
        super().on_message_complete()

    def _note_arrival(self) -> None:
        if self.parser.get_method() != b"GET":
            cast(dict[str, Any], self.scope)["arrival"] = time.monotonic() - self._seconds_unread()

    def _seconds_unread(self) -> float:
        """Asks the kernel how long the bytes lay there. Other systems than Linux do not say."""
        if sys.platform == "linux":
            with suppress(OSError):
                connection = self.transport.get_extra_info("socket")
                size = _LAST_DATA_RECEIVED.size
                info = connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, size)
                return float(_LAST_DATA_RECEIVED.unpack(info)[0]) / 1000
        return 0


def time_since_arrival(scope: Mapping[str, Any]) -> timedelta:
    """Returns how long ago the request's headers or, once it is whole, its last byte came in."""
    if "arrival" not in scope:
        return timedelta()
    return timedelta(seconds=time.monotonic() - scope["arrival"])
