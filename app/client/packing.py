"""Turns a folder of predictions into one file to send."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from app.client.connection import ClientError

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
        try:
            yield f"{path.resolve().name}.zip", file
        except ClientError as error:
            if error.problems and (zips := sorted(map(str, path.glob("*.zip")))):
                hint = f"Zips in a folder are not sent. Did you mean one of: {', '.join(zips)}?"
                error.problems.append({"message": hint})
            raise
