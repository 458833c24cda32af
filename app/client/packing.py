"""Turns a folder of predictions into one file to send."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

_TEXT = {".dat", ".txt", ".csv", ".tsv"}


@contextmanager
def as_upload(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """Of a folder only the text files go, since videos often lie beside them."""
    if path.is_file():
        with path.open("rb") as content:
            yield path.name, content
        return
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for parent, folders, names in os.walk(path, followlinks=True):
                folders[:] = sorted(name for name in folders if not name.startswith("."))
                for each in (Path(parent, name) for name in sorted(names)):
                    if each.suffix.lower() in _TEXT:
                        archive.write(each, each.relative_to(path))
        yield f"{path.resolve().name}.zip", file
