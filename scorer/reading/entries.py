"""One file of a submission, wherever it lies, and the allowance that all files draw on."""

from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from scorer.limits import Limits, too_large
from scorer.names import is_video_file

# Small enough to stay in the processor's cache, and to bound memory for a file of any size.
CHUNK_BYTES = 256 * 1024
TABLE_ENDINGS = (".dat", ".txt", ".csv", ".tsv")


class Entry(NamedTuple):
    path: str
    chunks: Callable[[], Iterator[bytes]]
    is_text: bool


def entry_at(path: str, chunks: Callable[[], Iterator[bytes]]) -> Entry:
    return Entry(path.replace("\\", "/"), chunks, path.lower().endswith(TABLE_ENDINGS))


def chunks_of(file: IO[bytes]) -> Iterator[bytes]:
    while chunk := file.read(CHUNK_BYTES):
        yield chunk


class Allowance:
    """What is left of the limits during one reading."""

    def __init__(self, limits: Limits, *, beside_videos: bool = False) -> None:
        self.limits = limits
        self.beside_videos = beside_videos
        self._entries = self._bytes = self._lines = 0

    def spares(self, path: str) -> bool:
        return self.beside_videos and is_video_file(path)

    def check_upload(self, size: int) -> None:
        if size > self.limits.upload_bytes and not self.beside_videos:
            raise too_large("The upload", self.limits.upload_bytes, "bytes").refusal()

    def check_entries(self, count: int) -> None:
        if count > self.limits.entries:
            raise too_large("The number of files", self.limits.entries, "entries").refusal()

    def spend_entry(self, path: str, size: int) -> None:
        if not self.spares(path):
            self._entries += 1
            self.check_entries(self._entries)
            self.spend_bytes(size)

    def spend_bytes(self, size: int) -> None:
        self._bytes += size
        if self._bytes > self.limits.unpacked_bytes:
            raise too_large("The unpacked size", self.limits.unpacked_bytes, "bytes").refusal()

    def spend_lines(self, count: int) -> None:
        self._lines += count
        if self._lines > self.limits.lines:
            raise too_large("The text", self.limits.lines, "lines").refusal()
