"""Builds the zips that participants download.

Nothing an organiser uploaded is passed on as it came. A zip is put together from the videos, under
their ids, and from what the caller hands over, so a stray file or folder name cannot leak.
"""

import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from app.core.storage import CHUNK


def write_archive(
    target: IO[bytes], folder: str, videos: Mapping[str, Path], texts: Mapping[str, bytes]
) -> None:
    """The same input gives the same bytes: no times, no modes, and entries in order of name."""
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in sorted(texts.items()):
            archive.writestr(_entry(name, len(content)), content, zipfile.ZIP_DEFLATED)
        for video, path in sorted(videos.items()):
            entry = _entry(f"{folder}/{video}/{video}{path.suffix.lower()}", path.stat().st_size)
            with path.open("rb") as source, archive.open(entry, "w") as copy:
                shutil.copyfileobj(source, copy, CHUNK)


def _entry(name: str, size: int) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)
    entry.file_size, entry.external_attr = size, 0o644 << 16
    return entry
