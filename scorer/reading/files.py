"""One file of a submission, wherever it lies, and the budget that all files draw on."""

from collections.abc import Callable, Iterator
from typing import IO, NamedTuple

from scorer.limits import Limits, too_large
from scorer.names import is_media_file

# Bounds the memory for a file of any size.
CHUNK_BYTES = 1024 * 1024
TABLE_ENDINGS = (".dat", ".txt", ".csv", ".tsv")


class InputFile(NamedTuple):
    """A file in an archive, a folder or an upload. `chunks()` yields its bytes from the start."""

    path: str
    size: int
    chunks: Callable[[], Iterator[bytes]]
    is_text: bool

    def has_ending(self, *endings: str) -> bool:
        return self.path.lower().endswith(endings)


def input_file(path: str, size: int, chunks: Callable[[], Iterator[bytes]]) -> InputFile:
    return InputFile(path.replace("\\", "/"), size, chunks, path.lower().endswith(TABLE_ENDINGS))


def chunks_of(stream: IO[bytes]) -> Iterator[bytes]:
    while chunk := stream.read(CHUNK_BYTES):
        yield chunk


class Budget:
    """Counts what one reading has used of its limits, and refuses the input past any of them."""

    def __init__(self, limits: Limits, *, beside_media: bool = False) -> None:
        self.limits = limits
        self.beside_media = beside_media
        self._files = self._bytes = self._lines = 0

    def check_upload(self, size: int) -> None:
        if size > self.limits.upload_bytes and not self.beside_media:
            raise too_large("The upload", self.limits.upload_bytes, "bytes").refusal()

    def check_files(self, count: int) -> None:
        if count > self.limits.entries:
            raise too_large("The number of files", self.limits.entries, "entries").refusal()

    def spend_file(self, path: str, size: int) -> None:
        if not (self.beside_media and is_media_file(path)):
            self._files += 1
            self.check_files(self._files)
            self.spend_bytes(size)

    def spend_bytes(self, size: int) -> None:
        self._bytes += size
        self.check_size(self._bytes)

    def check_size(self, size: int) -> None:
        if size > self.limits.unpacked_bytes:
            raise too_large("The unpacked size", self.limits.unpacked_bytes, "bytes").refusal()

    def spend_lines(self, count: int) -> None:
        self._lines += count
        if self._lines > self.limits.lines:
            raise too_large("The text", self.limits.lines, "lines").refusal()
