"""Where the bytes of files lie: a private folder, or an S3 bucket."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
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


class FolderStore:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        self.folder = folder

    def put(self, key: str, content: IO[bytes]) -> None:
        # No rename is needed: keys are new, and nothing points to one until this has returned.
        try:
            with create_private(self.folder / key) as file:
                shutil.copyfileobj(content, file, CHUNK)
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            self.delete(key)
            raise
        if os.name == "posix":
            folder = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def read(self, key: str, span: range | None = None) -> Iterator[bytes]:
        path = self.folder / key
        span = span or range(path.stat().st_size)
        with path.open("rb") as file:
            file.seek(span.start)
            for start in span[::CHUNK]:
                yield file.read(min(CHUNK, span.stop - start))

    def delete(self, key: str) -> None:
        (self.folder / key).unlink(missing_ok=True)


class BucketStore:
    """Credentials and endpoint come from the usual AWS_* variables."""

    _PART = 8 * CHUNK

    def __init__(self, url: str) -> None:
        from obstore.store import S3Store

        self.bucket = S3Store.from_url(url)

    def put(self, key: str, content: IO[bytes]) -> None:
        with _as_os_error():
            self.bucket.put(key, content, chunk_size=self._PART, max_concurrency=2)

    def read(self, key: str, span: range | None = None) -> Iterator[bytes]:
        # A request for each part, since one long response would time out under a slow reader.
        with _as_os_error():
            span = span or range(self.bucket.head(key)["size"])
            for start in span[:: self._PART]:
                end = min(start + self._PART, span.stop)
                yield bytes(self.bucket.get_range(key, start=start, end=end))

    def delete(self, key: str) -> None:
        with _as_os_error():
            self.bucket.delete(key)


@contextmanager
def _as_os_error() -> Iterator[None]:
    from obstore.exceptions import BaseError

    try:
        yield
    except BaseError as error:
        raise OSError(str(error)) from error
