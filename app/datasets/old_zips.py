"""Reads the zips that earlier versions stored, which no migration can reach.

Each gets its videos' identities, and the test zips of version 1.0 are rebuilt without their tags.
"""

import tempfile
import threading
import zipfile
from collections import defaultdict
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import select, update

import scorer
from app.audit.log import record
from app.core.actor import ANONYMOUS
from app.core.files import StoredFile, erase, storing
from app.core.progress import Progress
from app.core.site import Db, Site, log_failure
from app.datasets.archives import write_test_zip
from app.datasets.identities import identify, with_labels
from app.datasets.media.decoding import decoded_lengths, hash_of
from app.datasets.media.finding import Media
from app.models.challenges import Track
from app.models.datasets import ServedSet, TestSet, TrainingSet
from scorer.datasets.media import recording_of

Files = dict[str, list[Path]]


class _Stopped(Exception):
    """The server is shutting down."""


def upgrade_old_zips(site: Site, stop: threading.Event) -> None:
    """Does the zips that are withheld first. One that fails holds up no other."""

    def progress(step: str, done: int, total: int) -> None:
        if stop.is_set():
            raise _Stopped

    is_old = TestSet.identities.is_(None) | ~TestSet.is_stripped
    tests = select(TestSet).where(is_old, TestSet.archive_id.is_not(None))
    training = select(TrainingSet).where(TrainingSet.identities.is_(None))
    # One worker of a machine is enough, since each would need room for the zips.
    alone = FileLock(site.scratch / "old-zips.lock", timeout=0, mode=0o600)
    with suppress(Timeout), alone, site.session() as db:
        old: list[TestSet | TrainingSet] = [*db.scalars(tests.order_by(TestSet.is_stripped))]
        for stored in [*old, *db.scalars(training)]:
            try:
                with tempfile.TemporaryDirectory(dir=site.scratch) as folder:
                    _upgrade(db, stored, Path(folder), progress)
            except _Stopped:
                return
            except (scorer.Refused, OSError, zipfile.BadZipFile) as error:
                log_failure("an old zip was not upgraded", error)


def _upgrade(db: Db, stored: TestSet | TrainingSet, folder: Path, progress: Progress) -> None:
    track, old = db.find(Track, stored.track_id), db.find(StoredFile, stored.archive_id or 0)
    table = type(stored)
    is_unchanged = (table.id == stored.id) & (table.archive_id == old.id)
    _extract(db, old, folder, progress)
    root = folder / track.slug / (stored.split if isinstance(stored, TrainingSet) else "test")
    files = _media_by_video(root, list(stored.videos))
    identities = identify(stored.videos, files, progress)
    with ExitStack() as stack:
        new = None
        if isinstance(stored, TrainingSet):
            identities = with_labels(identities, scorer.load_truth(track.rules, root))
        elif not stored.is_stripped:
            rebuilt = stack.enter_context(tempfile.TemporaryFile(dir=db.site.scratch))
            manifest = scorer.Manifest.from_dict(stored.manifest)
            media = _checked(root, files, db.site.scratch, progress)
            write_test_zip(rebuilt, track.slug, manifest, media, db.site.scratch, progress)
            new = stack.enter_context(storing(db, rebuilt, "application/zip"))
        with db.writing():
            served = update(ServedSet).filter_by(zip_sha256=old.sha256)
            db.execute(served.values(identities=identities))
            # Another worker or an import may have been quicker.
            if db.scalar(select(table.id).where(is_unchanged)):
                stored.identities = identities
                if new and isinstance(stored, TestSet):
                    _replace_zip(db, track, stored, new)


def _extract(db: Db, file: StoredFile, folder: Path, progress: Progress) -> None:
    with tempfile.TemporaryFile(dir=db.site.scratch) as copy:
        for chunk in db.site.store.read(file.key):
            progress("Fetching", copy.tell(), file.size)
            copy.write(chunk)
        with zipfile.ZipFile(copy) as archive:
            archive.extractall(folder)


def _media_by_video(root: Path, videos: list[str]) -> Files:
    by_folder: Files = defaultdict(list)
    for path in sorted(root.glob("*/*")):
        if scorer.is_media_file(path.name):
            by_folder[path.parent.name].append(path)
    return {video: by_folder[video] or by_folder[recording_of(video)] for video in videos}


def _checked(root: Path, files: Files, scratch: Path, progress: Progress) -> Media:
    """Hashes and decodes the files, so that their copies can be compared with them."""
    sha256 = {path: hash_of(path) for paths in files.values() for path in paths}
    lengths = decoded_lengths(sha256, scratch, "Decoding media", progress)
    if not all(lengths.values()):
        raise OSError("A test video does not decode. Upload its test set again.")
    named = {
        video: {path.relative_to(root).as_posix(): path for path in paths}
        for video, paths in files.items()
    }
    return Media(files=named, sha256=sha256, lengths=lengths)


def _replace_zip(db: Db, track: Track, test_set: TestSet, new: StoredFile) -> None:
    old_id = test_set.archive_id
    test_set.archive_id, test_set.is_stripped = db.insert(new).id, True
    erase(db, old_id)
    detail = f"{track.slug}, test set {test_set.name}, rebuilt without tags"
    record(db, ANONYMOUS, "data.loaded", detail, challenge_id=track.challenge_id)
