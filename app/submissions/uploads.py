"""Keeps an upload twice: the file as it came, and the parsed predictions for rescoring."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, select

import scorer
from app.core.chunks import Chunk, Pipe, chunks_of, whole_if_small
from app.core.files import StoredFile, held_in_row, storing_chunks
from app.core.site import Db
from app.core.text import one_line
from app.datasets.manifests import manifest_of
from app.models.datasets import TestSet
from app.models.submissions import Submission

_MEDIA_TYPE = "application/octet-stream"
# Anything larger would hold the write lock noticeably while it is inserted.
LARGEST_IN_DATABASE = 2**20
# Compressing more would keep the next large upload waiting.
_LARGEST_COMPRESSED = 32 * 2**20
_OF_SUBMISSION = select(Submission.test_set_id, Submission.predictions_file_id).filter_by(
    id=bindparam("id")
)
_FILE = select(StoredFile.key, StoredFile.content).filter_by(id=bindparam("id"))


@dataclass(frozen=True)
class StoredUpload:
    """An upload that is ready to be put on record. Its files are in the store or in their rows."""

    file: StoredFile
    file_name: str
    digest: str
    labels_digest: str
    predictions_file: StoredFile

    def insert_files(self, db: Db) -> dict[str, Any]:
        """Puts the files on record, and returns the columns that a draft or submission needs."""
        return {
            "file_id": _insert(db, self.file),
            "file_name": self.file_name,
            "digest": self.digest,
            "predictions_file_id": _insert(db, self.predictions_file),
        }


def _insert(db: Db, file: StoredFile) -> int:
    is_new_in_row = file not in db and file.content is not None
    return (db.insert_directly if is_new_in_row else db.insert)(file).id


@contextmanager
def storing_upload(
    db: Db, uploads: Sequence[scorer.Upload], predictions: scorer.Predictions
) -> Iterator[StoredUpload]:
    """Stores an upload's bytes. They are removed again unless its files are put on record."""
    name, chunks = _as_one_file(uploads)
    with _storing(db, chunks) as file, _storing(db, predictions.to_chunks()) as parsed:
        yield StoredUpload(file, name, predictions.digest, predictions.labels_digest, parsed)


def _storing(db: Db, chunks: Iterator[Chunk]) -> AbstractContextManager[StoredFile]:
    content = whole_if_small(chunks, LARGEST_IN_DATABASE)
    if isinstance(content, bytes):
        return nullcontext(held_in_row(content, _MEDIA_TYPE))
    return storing_chunks(db, content, _MEDIA_TYPE)


def load_predictions(db: Db, submission_id: int) -> scorer.Predictions:
    """Reads a submission's predictions. Raises ValueError if they are damaged."""
    found = db.connection().execute(_OF_SUBMISSION, {"id": submission_id}).one()
    manifest = manifest_of(db, db.find(TestSet, found.test_set_id))
    return unpack_predictions(db, manifest, found.predictions_file_id)


def unpack_predictions(db: Db, manifest: scorer.Manifest, file_id: int) -> scorer.Predictions:
    """Reads a file of predictions past the session, which would keep its bytes in memory."""
    key, packed = db.connection().execute(_FILE, {"id": file_id}).one()
    if packed is None:
        content = io.BytesIO()
        content.writelines(db.site.store.read(key))
        packed = content.getvalue()
    return scorer.Predictions.from_bytes(manifest, packed)


def _as_one_file(uploads: Sequence[scorer.Upload]) -> tuple[str, Iterator[bytes]]:
    """Gives the name and the bytes of the file as it came, or of a zip of many files."""
    if len(uploads) > 1:
        return f"{len(uploads)}-files.zip", _zipped(uploads)
    name = one_line(uploads[0].name.replace("\\", "/").rpartition("/")[2])[-120:]
    return name or "predictions", chunks_of(uploads[0].file)


def _zipped(uploads: Sequence[scorer.Upload]) -> Iterator[bytes]:
    size = sum(each.file.seek(0, io.SEEK_END) for each in uploads)
    # Level 0 only copies. Some programs cannot unpack a streamed zip unless it is deflated.
    pipe, level = Pipe(), 0 if size > _LARGEST_COMPRESSED else 1
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=level) as archive:
        for name, upload in {_inside(each.name): each for each in uploads}.items():
            with archive.open(name, "w", force_zip64=True) as entry:
                for chunk in chunks_of(upload.file):
                    entry.write(chunk)
                    yield pipe.take()
    yield pipe.take()


def _inside(name: str) -> str:
    """Returns a name that stays inside the folder an organiser unpacks the zip to."""
    parts = one_line(name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part.strip(".")) or "unnamed"
