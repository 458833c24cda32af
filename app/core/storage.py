"""Where the bytes of files lie: a private folder, or an S3 bucket."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO, Protocol

CHUNK = 2**20


class Store(Protocol):
    """Every fault is an OSError."""

    def put(self, key: str, content: IO[bytes]) -> None:
        """Returns only once the bytes would survive a power cut."""

    def read(self, key: str, span: range | None = None) -> Iterator[bytes]: ...

    def delete(self, key: str) -> None: ...


def open_store(url: str | None, folder: Path) -> Store:
    return BucketStore(url) if url else FolderStore(folder)


def create_private(path: Path) -> IO[bytes]:
    """A new file that only its owner can read."""
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def sync_folder(folder: Path) -> None:
    """A new name survives a power cut only once its folder is synced too."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class FolderStore:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self.folder = folder

    def put(self, key: str, content: IO[bytes]) -> None:
        # No rename is needed: keys are new, and nothing points to one until this has returned.
        file = create_private(self.folder / key)
        try:
            with file:
                shutil.copyfileobj(content, file, CHUNK)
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


class BucketStore:
    """Credentials and endpoint come from the usual AWS_* variables."""

    _PART = 8 * CHUNK

    def __init__(self, url: str) -> None:
        from obstore.store import S3Store

        with _as_os_error():
            self.bucket = S3Store.from_url(
                url,
                # By default a request retries for minutes, and an outage takes every thread.
                retry_config={"max_retries": 3, "retry_timeout": timedelta(seconds=10)},
            )

    def put(self, key: str, content: IO[bytes]) -> None:
        with _as_os_error():
            self.bucket.put(key, content, chunk_size=self._PART, max_concurrency=2)

    def read(self, key: str, span: range | None = None) -> Iterator[bytes]:
        # A request for each part, since one long response would time out under a slow reader.
        with _as_os_error():
            span = span or range(self.bucket.head(key)["size"])
            for start in span[:: self._PART]:
                end = min(start + self._PART, span.stop)
                part = bytes(self.bucket.get_range(key, start=start, end=end))
                yield _whole(key, part, end - start)

    def delete(self, key: str) -> None:
        with _as_os_error():
            self.bucket.delete(key)


def _whole(key: str, chunk: bytes, size: int) -> bytes:
    if len(chunk) < size:
        raise OSError(f"The stored file {key} is shorter than on record.")
    return chunk


@contextmanager
def _as_os_error() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except BaseError as error:
        # A dump of the library's internals follows the first paragraph.
        reason = str(error).partition("\n\n")[0]
        raise OSError(f"The S3 storage cannot be used: {reason}") from error
