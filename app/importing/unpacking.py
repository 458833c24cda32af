"""Lays an organiser's uploads out as a data set folder."""

import gzip
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import scorer
from app.core.errors import Invalid, TooLarge
from app.core.formats import readable_size
from app.core.storage import CHUNK

_MOST_FILES = 200_000
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError)
_CLASHES = (FileExistsError, NotADirectoryError, IsADirectoryError)


def unpack(uploads: Sequence[scorer.Upload], folder: Path, most_bytes: int) -> None:
    """Archives are opened and other files copied. Links and paths that climb are not followed."""
    room, count = most_bytes, 0
    for upload in uploads:
        try:
            for name, size, content in _files_in(upload):
                room, count = room - size, count + 1
                if room < 0 or count > _MOST_FILES:
                    limit = f"{readable_size(most_bytes)} or {_MOST_FILES:,} files"
                    raise TooLarge(f"Unpacked, this is over the limit of {limit}.")
                _write(folder, name, content)
        except NotImplementedError:
            raise Invalid(
                f"{upload.name} is compressed in a way that cannot be read here, as Windows does "
                "past 2 GB. Pack it as a tar, or as a zip with 7-Zip."
            ) from None
        except (*_DAMAGE, gzip.BadGzipFile, RuntimeError):
            raise Invalid(f"{upload.name} is damaged or encrypted. Pack it again.") from None


def _files_in(upload: scorer.Upload) -> Iterator[tuple[str, int, IO[bytes]]]:
    file, size = upload.file, upload.file.seek(0, 2)
    file.seek(0)
    if upload.name.lower().endswith(".zip"):
        with zipfile.ZipFile(file) as archive:
            for entry in archive.infolist():
                if not entry.filename.endswith(("/", "\\")):
                    yield entry.filename, entry.file_size, archive.open(entry)
    elif upload.name.lower().endswith((".tar", ".tar.gz", ".tgz")):
        with tarfile.open(fileobj=file) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, member.size, content
            # gzip's checksum, the only one over the files, lies past the end of the tar.
            if isinstance(tar.fileobj, gzip.GzipFile):
                tar.fileobj.read(CHUNK)
    else:
        yield upload.name, size, file


def _write(folder: Path, name: str, content: IO[bytes]) -> None:
    parts = [
        part.replace(":", "_") for part in name.replace("\\", "/").split("/") if part.strip(".")
    ]
    if not parts or "__MACOSX" in parts or parts[-1].startswith("."):
        return
    if len(parts) > 20 or any(len(part.encode()) > 200 for part in parts):
        raise Invalid(f"The name {name[:80]}… is too long. Shorten it.")
    path = folder.joinpath(*parts)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            shutil.copyfileobj(content, file, CHUNK)
    except _CLASHES:
        raise Invalid(f"{name} occurs twice in what you uploaded. Keep one.") from None
