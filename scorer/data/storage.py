"""The stored form of labels and predictions: a tag, a JSON header, then raw arrays."""

import json
import struct
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

_PREFIX = struct.Struct("<8sHI")
_VERSION = 1
_CHUNK_BYTES = 2**20


def pack(tag: bytes, header: Mapping[str, Any], *arrays: NDArray[Any]) -> bytes:
    return b"".join(chunks(tag, header, *arrays))


def chunks(tag: bytes, header: Mapping[str, Any], *arrays: NDArray[Any]) -> Iterator[memoryview]:
    """Yields the stored form in chunks, which are views of the arrays and no copies."""
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-(_PREFIX.size + len(text)) % 8)  # keeps floats aligned
    yield memoryview(_PREFIX.pack(tag, _VERSION, len(text)) + text)
    for array in arrays:
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        for start in range(0, len(data), _CHUNK_BYTES):
            yield data[start : start + _CHUNK_BYTES]


def unpack(tag: bytes, data: bytes) -> tuple[dict[str, Any], NDArray[np.uint8]]:
    """Gives the header, and the arrays' bytes without copying them."""
    found, version, length = _PREFIX.unpack(data[: _PREFIX.size].ljust(_PREFIX.size))
    if (found, version) != (tag, _VERSION):
        raise ValueError("These bytes were not stored by this version of the scorer.")
    end = _PREFIX.size + length
    return json.loads(data[_PREFIX.size : end]), np.frombuffer(data, np.uint8, offset=end)
