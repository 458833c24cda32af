"""Keeps an upload twice: the file as it came, and the parsed predictions for rescoring."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

import scorer
from app.core.chunks import Pipe, chunks_of, whole_if_small
from app.core.files import StoredFile, held_in_row, storing_chunks
from app.core.site import Db
from app.core.text import one_line
from app.datasets.manifests import manifest_of
from app.models.datasets import TestSet
from app.models.submissions import Draft, Submission

_MEDIA_TYPE = "application/octet-stream"
# Anything larger would hold the write lock noticeably while it is inserted.
LARGEST_IN_DATABASE = 2**20
# Compressing more would keep the next large upload waiting.
_LARGEST_COMPRESSED = 32 * 2**20


@dataclass(frozen=True)
class StoredUpload:
    """An upload that is ready to be put on record. Its bytes are in the store, or in `file`."""

    file: StoredFile
    file_name: str
    digest: str
    labels_digest: str
    # The parsed predictions are either here, or in a file of their own.
    packed: bytes
    packed_file: StoredFile | None

    def insert_files(self, db: Db) -> dict[str, Any]:
        """Puts the files on record, and returns the columns that a draft or submission needs."""
        is_new_in_row = self.file not in db and self.file.content is not None
        return {
            "file_id": (db.insert_directly if is_new_in_row else db.insert)(self.file).id,
            "file_name": self.file_name,
            "digest": self.digest,
            "predictions": self.packed,
            "predictions_file_id": db.insert(self.packed_file).id if self.packed_file else None,
        }


@contextmanager
def storing_upload(
    db: Db, uploads: Sequence[scorer.Upload], predictions: scorer.Predictions
) -> Iterator[StoredUpload]:
    """Stores an upload's bytes. They are removed again unless its files are put on record."""
    name, chunks = _as_one_file(uploads)
    with ExitStack() as stack:
        content = whole_if_small(chunks, LARGEST_IN_DATABASE)
        if isinstance(content, bytes):
            file = held_in_row(content, _MEDIA_TYPE)
        else:
            file = stack.enter_context(storing_chunks(db, content, _MEDIA_TYPE))
        parsed = whole_if_small(predictions.to_chunks(), LARGEST_IN_DATABASE)
        if isinstance(parsed, bytes):
            packed, packed_file = parsed, None
        else:
            packed, packed_file = b"", stack.enter_context(storing_chunks(db, parsed, _MEDIA_TYPE))
        yield StoredUpload(
            file, name, predictions.digest, predictions.labels_digest, packed, packed_file
        )


def load_predictions(db: Db, submission_id: int) -> scorer.Predictions:
    """Reads a submission's predictions. Raises ValueError if they are damaged."""
    test_set = select(TestSet).join(Submission).where(Submission.id == submission_id)
    manifest = manifest_of(db, db.scalars(test_set).one())
    return unpack_predictions(db, manifest, Submission, submission_id)


def unpack_predictions(
    db: Db, manifest: scorer.Manifest, table: type[Submission] | type[Draft], row_id: int
) -> scorer.Predictions:
    """Reads a row's predictions past the session, which would keep their bytes in memory."""
    stored = select(table.predictions, StoredFile.key).where(table.id == row_id)
    query = stored.outerjoin(StoredFile, StoredFile.id == table.predictions_file_id)
    packed, key = db.execute(query).one()
    if key:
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
