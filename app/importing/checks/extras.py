"""Looks for test labels in the extra files that an import brings or finds."""

import io
from collections.abc import Iterator

from sqlalchemy import select

import scorer
from app.core.files import StoredFile
from app.core.site import Db
from app.importing.reading import Dataset
from app.labels.extra_files import MOST_LABEL_BYTES, check_extra
from app.models.challenges import Challenge
from app.models.datasets import Extra
from scorer import Findings


def check_extras(db: Db, challenge: Challenge | None, dataset: Dataset, findings: Findings) -> None:
    uploaded = {
        (track.slug, name): split.truth
        for track in dataset.tracks
        for name, split in track.test_sets.items()
    }
    for extra in dataset.extras:
        with extra.path.open("rb") as file:
            check_extra(db, challenge, scorer.Upload(extra.title, file), uploaded, findings)
    if challenge and uploaded:
        for stored in _stored_extras(db, challenge, {extra.title for extra in dataset.extras}):
            check_extra(db, challenge, stored, uploaded, findings)


def _stored_extras(db: Db, challenge: Challenge, replaced: set[str]) -> Iterator[scorer.Upload]:
    """Fetches all but the large ones, which would hold up every import."""
    query = select(Extra.title, StoredFile.key).join(StoredFile)
    query = query.where(Extra.challenge_id == challenge.id, StoredFile.size <= MOST_LABEL_BYTES)
    for title, key in db.execute(query).all():
        if title not in replaced:
            yield scorer.Upload(title, io.BytesIO(b"".join(db.site.store.read(key))))
