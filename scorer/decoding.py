"""Bytes to text."""

from collections.abc import Iterable, Iterator

import webencodings

_KEEP_BYTES = "backslashreplace"


def decoded_pieces(chunks: Iterable[bytes]) -> Iterator[str]:
    """Decodes UTF-8, or what a byte-order mark names. Other bytes are kept, as escapes."""
    pieces: Iterator[str]
    pieces, _ = webencodings.iter_decode(chunks, webencodings.UTF8, _KEEP_BYTES)
    return pieces


def decoded(data: bytes) -> str:
    r"""Decodes a whole file, as `decoded_pieces` does.

    >>> print(decoded("Zoë".encode("utf-16")), decoded("Zoë".encode("cp1252")))
    Zoë Zo\xeb
    """
    text: str = webencodings.decode(data, webencodings.UTF8, _KEEP_BYTES)[0]
    return text
