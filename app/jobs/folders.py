"""A job's folder: its uploads, and the lock that its runner holds."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

import scorer
from app.core.chunks import CHUNK
from app.core.progress import Progress
from app.core.site import Site
from app.importing.unpacking import unpack

# Uploads by their place in the folder that they are unpacked to.
Uploads = Mapping[str, Sequence[scorer.Upload]]
# Like all scratch folders whose name starts with tmp, it is removed after a day.
_PREFIX = "tmp-job-"


def folder_of(site: Site, key: str) -> Path:
    return site.scratch / f"{_PREFIX}{key}"


def take_lock(folder: Path) -> BaseFileLock | None:
    """Takes the folder's lock unless somebody has it. A killed process loses it."""
    lock = FileLock(folder / "lock", timeout=0, mode=0o600, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        return None
    return lock


def keep_uploads(folder: Path, uploads: Uploads) -> list[tuple[str, str]]:
    """Copies the uploads into the folder by number, and returns each one's place and name."""
    folder.mkdir(mode=0o700)
    (folder / "uploads").mkdir()
    listed = [(place, upload) for place, some in uploads.items() for upload in some]
    for number, (_, upload) in enumerate(listed):
        upload.file.seek(0)
        with (folder / "uploads" / str(number)).open("wb") as copy:
            shutil.copyfileobj(upload.file, copy, CHUNK)
    return [(place, upload.name) for place, upload in listed]


def unpacked(site: Site, folder: Path, names: Sequence[Sequence[str]], progress: Progress) -> Path:
    """Unpacks the uploads, unless an earlier run has done so to the end."""
    whole, partial = folder / "unpacked", folder / "unpacking"
    if whole.exists():
        return whole
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    with ExitStack() as stack:
        by_place: dict[str, list[scorer.Upload]] = {}
        for number, (place, name) in enumerate(names):
            file = stack.enter_context((folder / "uploads" / str(number)).open("rb"))
            by_place.setdefault(place, []).append(scorer.Upload(name, file))
        for place, uploads in by_place.items():
            unpack(uploads, partial / place, site.settings.max_data_bytes, progress)
    partial.rename(whole)
    shutil.rmtree(folder / "uploads")
    return whole
