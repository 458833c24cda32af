"""Passes a file's bytes on in chunks, so that a large file is never copied as a whole."""

import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from typing import IO, Any

CHUNK = 2**20
Chunk = bytes | memoryview


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    """Reads a file from its start."""
    file.seek(0)
    return iter(partial(file.read, CHUNK), b"")


def whole_if_small(chunks: Iterable[Chunk], limit: int) -> bytes | Iterator[Chunk]:
    """Joins the chunks if they hold at most `limit` bytes, and otherwise passes them all on.

    >>> whole_if_small([b"ab", b"c"], 3), list(whole_if_small([b"ab", b"c", b"d"], 2))
    (b'abc', [b'ab', b'c', b'd'])
    """
    rest, first, size = iter(chunks), [], 0
    for chunk in rest:
        first.append(chunk)
        size += len(chunk)
        if size > limit:
            return chain(first, rest)
    return b"".join(first)


class Pipe(io.RawIOBase):
    """Holds what zipfile writes until it is taken. It cannot seek, so nothing is rewritten."""

    def __init__(self) -> None:
        self._pending: list[bytes] = []

    def write(self, content: Any) -> int:
        self._pending.append(bytes(content))
        return len(content)

    def take(self) -> bytes:
        taken, self._pending = b"".join(self._pending), []
        return taken
