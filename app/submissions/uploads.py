"""Keeps an upload twice: the file as it came, and the parsed predictions for rescoring."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

import scorer
from app.core.files import StoredFile, held_in_row, storing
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
    with ExitStack() as stack:
        upload = stack.enter_context(as_one_file(db, uploads))
        if upload.file.seek(0, io.SEEK_END) > LARGEST_IN_DATABASE:
            file = stack.enter_context(storing(db, upload.file, _MEDIA_TYPE))
        else:
            upload.file.seek(0)
            file = held_in_row(upload.file.read(), _MEDIA_TYPE)
        packed, packed_file = predictions.to_bytes(), None
        if len(packed) > LARGEST_IN_DATABASE:
            # Hashing a bare BytesIO would copy its bytes.
            with io.BufferedReader(io.BytesIO(packed)) as content:
                packed, packed_file = b"", stack.enter_context(storing(db, content, _MEDIA_TYPE))
        yield StoredUpload(
            file, upload.name, predictions.digest, predictions.labels_digest, packed, packed_file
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


@contextmanager
def as_one_file(db: Db, uploads: Sequence[scorer.Upload]) -> Iterator[scorer.Upload]:
    """Yields the file as it came, or many files in a zip."""
    if len(uploads) == 1:
        name = one_line(uploads[0].name.replace("\\", "/").rpartition("/")[2])[-120:]
        yield scorer.Upload(name or "predictions", uploads[0].file)
        return
    size = sum(each.file.seek(0, io.SEEK_END) for each in uploads)
    method = zipfile.ZIP_STORED if size > _LARGEST_COMPRESSED else zipfile.ZIP_DEFLATED
    with tempfile.TemporaryFile(dir=db.site.scratch) as bundle:
        with zipfile.ZipFile(bundle, "w", method, compresslevel=1) as archive:
            for name, upload in {_inside(each.name): each for each in uploads}.items():
                upload.file.seek(0)
                with archive.open(name, "w", force_zip64=True) as entry:
                    shutil.copyfileobj(upload.file, entry)
        yield scorer.Upload(f"{len(uploads)}-files.zip", bundle)


def _inside(name: str) -> str:
    """Returns a name that stays inside the folder an organiser unpacks the zip to."""
    parts = one_line(name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part.strip(".")) or "unnamed"
