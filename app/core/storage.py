"""Where the bytes of files lie: a private folder, or an S3 bucket."""

import asyncio
import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Protocol

from app.core.chunks import CHUNK, Chunk, whole_if_small
from app.core.engine import THREADS

_CHUNKS_BEFORE_WRITING = 8
_PATIENCE_SECONDS, _PROBE_SECONDS = 0.5, 2
_PERMISSIONS = (
    "Check the keys, and that they allow s3:GetObject, s3:PutObject, s3:DeleteObject "
    "and s3:ListBucket."
)


class Store(Protocol):
    """Keeps files' bytes by key. Every fault is an OSError."""

    # How many calls it is worth making side by side.
    calls_at_once: int

    def put(self, key: str, chunks: Iterable[Chunk]) -> None:
        """Returns only once the bytes would survive a power cut."""

    def read(self, key: str, span: range | None = None) -> Iterator[bytes]: ...

    def delete(self, key: str) -> None: ...

    def keys(self) -> Iterator[str]: ...


def open_store(url: str | None, folder: Path) -> Store:
    return BucketStore(url) if url else FolderStore(folder)


def create_private(path: Path) -> IO[bytes]:
    """Creates a file that only its owner can read."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def sync_folder(folder: Path) -> None:
    """Syncs a folder, without which a new file's name may not survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _start_writing(file: IO[bytes]) -> None:
    """Has Linux write a file out in the background, so that its sync has little to wait for."""
    if sys.platform == "linux":
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


class FolderStore:
    calls_at_once = 32

    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self.folder = folder

    def put(self, key: str, chunks: Iterable[Chunk]) -> None:
        # No rename is needed: keys are new, and nothing points to one until this has returned.
        file = create_private(self.folder / key)
        try:
            with file:
                for count, chunk in enumerate(chunks, 1):
                    file.write(chunk)
                    if count % _CHUNKS_BEFORE_WRITING == 0:
                        _start_writing(file)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            self.delete(key)
            raise
        sync_folder(self.folder)

    def read(self, key: str, span: range | None = None) -> Iterator[bytes]:
        path = self.folder / key
        span = span or range(path.stat().st_size)
        with path.open("rb") as file:
            file.seek(span.start)
            for start in span[::CHUNK]:
                size = min(CHUNK, span.stop - start)
                yield _whole(key, file.read(size), size)

    def delete(self, key: str) -> None:
        (self.folder / key).unlink(missing_ok=True)

    def keys(self) -> Iterator[str]:
        return (path.name for path in self.folder.iterdir() if path.is_file())


class BucketStore:
    """An S3 bucket, whose credentials and endpoint come from the usual AWS_* variables."""

    calls_at_once = THREADS // 2
    _PART = 8 * CHUNK

    def __init__(self, url: str) -> None:
        from obstore.store import S3Store

        with _as_os_error():
            self.bucket = S3Store.from_url(
                url,
                # By default a request retries for minutes.
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
                # Not every store has S3's call that deletes in bulk.
                disable_bulk_delete=True,
            )
        self._turns = threading.Semaphore(self.calls_at_once)
        self._is_hanging = False

    def put(self, key: str, chunks: Iterable[Chunk]) -> None:
        content = whole_if_small(chunks, self._PART)  # which takes one request, not three
        with self._turn():
            self.bucket.put(key, content, chunk_size=self._PART, max_concurrency=2)

    def read(self, key: str, span: range | None = None) -> Iterator[bytes]:
        if not span:
            with self._turn():
                span = range(self.bucket.head(key)["size"])
        # A request for each part, since one long response would time out under a slow reader.
        for start in span[:: self._PART]:
            end = min(start + self._PART, span.stop)
            with self._turn():
                part = bytes(self.bucket.get_range(key, start=start, end=end))
            yield _whole(key, part, end - start)

    def delete(self, key: str) -> None:
        # Unlike S3, some stores answer 404 for what is gone already.
        with self._turn(), suppress(FileNotFoundError):
            self.bucket.delete(key)

    def keys(self) -> Iterator[str]:
        with self._turn():
            listing = self.bucket.list_with_delimiter()
        return (each["path"] for each in listing["objects"])

    @contextmanager
    def _turn(self) -> Iterator[None]:
        """Lets a call wait behind the others while the store is busy, but not while it hangs.

        Waiting takes a request thread, and pages that need no file must still find one.
        """
        while not self._turns.acquire(timeout=0 if self._is_hanging else _PATIENCE_SECONDS):
            if self._is_hanging or not asyncio.run(self._answers()):
                self._is_hanging = True
                raise OSError("The S3 storage cannot be used: it does not answer.")
        try:
            with _as_os_error():
                yield
            self._is_hanging = False
        finally:
            self._turns.release()

    async def _answers(self) -> bool:
        """Asks for a key that does not exist. A refusal is an answer too."""
        try:
            with _as_os_error():
                await asyncio.wait_for(self.bucket.head_async("probe"), _PROBE_SECONDS)
        except OSError as error:
            return not isinstance(error, TimeoutError)
        return True


def _whole(key: str, chunk: bytes, size: int) -> bytes:
    if len(chunk) < size:
        raise OSError(f"The stored file {key} is shorter than on record.")
    return chunk


@contextmanager
def _as_os_error() -> Iterator[None]:
    from obstore.exceptions import BaseError, PermissionDeniedError

    try:
        yield
    except BaseError as error:
        # A dump of the library's internals follows the first paragraph.
        reason = str(error).partition("\n\n")[0]
        message = f"The S3 storage cannot be used: {reason}"
        if isinstance(error, PermissionDeniedError):
            raise PermissionError(f"{message.rstrip()} {_PERMISSIONS}") from error
        raise OSError(message) from error
