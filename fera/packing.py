"""Turns predictions into one file to send."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import scorer

NamedFile = tuple[str, IO[bytes]]
_MISTAKEN = {".zip", ".tar", ".gz", ".7z", ".rar", ".xls", ".xlsx", ".mat"}


@contextmanager
def pack_values(
    manifest: scorer.Manifest, values: Any, confidences: Any, threshold: Any
) -> Iterator[tuple[NamedFile, scorer.Predictions]]:
    """Checks predictions that lie in memory, and writes them as a zip."""
    predictions = scorer.read_predictions(manifest, values, confidences, threshold=threshold)
    with tempfile.TemporaryFile() as file:
        # Submitting asks about the suspicions, which the caller gets with the predictions.
        scorer.write_submission(file, predictions, accept_suspicions=True)
        yield ("predictions.zip", file), predictions


@contextmanager
def pack_path(path: Path) -> Iterator[NamedFile]:
    """Opens a file, or zips a folder's prediction files without the videos beside them."""
    if not path.is_dir():
        with path.open("rb") as content:
            yield path.name, content
        return
    files = list(_files_in(path))
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for each in files:
                if each.suffix.lower() in scorer.SUBMISSION_ENDINGS:
                    archive.write(each, each.relative_to(path))
        try:
            yield f"{path.resolve().name}.zip", file
        except scorer.Refused as refusal:
            if unsent := [str(each) for each in files if each.suffix.lower() in _MISTAKEN]:
                hint = (
                    "Archives, workbooks and MAT-files in a folder are not sent. "
                    f"Did you mean one of: {scorer.listed(unsent, 10)}?"
                )
                refusal.problems.append(scorer.Problem("not_sent", None, hint))
            raise


def _files_in(folder: Path) -> Iterator[Path]:
    """Lists the files at any depth, through links but not around a loop of them."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = [
            name
            for name in sorted(folders)
            if not name.startswith(".") and Path(parent, name).resolve() not in visited
        ]
        yield from (Path(parent, name) for name in sorted(names))
