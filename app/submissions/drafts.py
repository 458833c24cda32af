"""In the browser, picking a file only checks it. Confirming the draft spends the attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select

import scorer
from app.catalogue.rounds import round_by_id
from app.challenges.models import Round
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.files import StoredFile, erase, storing
from app.core.site import LARGEST_ID, Db
from app.core.tables import Json
from app.datasets.manifests import released_manifest
from app.submissions.attempts import quota_of
from app.submissions.checking import as_one_file, check, summary_of
from app.submissions.models import Draft, Submission
from app.submissions.submitting import UPLOAD_TYPE, Details, Outcome, ParsedUpload, spend_attempt

_LIFETIME = timedelta(days=1)
_KEPT_PER_ROUND = 5


@dataclass(frozen=True)
class Checked:
    id: int
    round: Round
    file_name: str
    summary: Json
    attempts_left: int
    # The caller's earlier submission with the same predictions, if there is one.
    same_as: int | None


def save_draft(db: Db, actor: Actor, round_: Round, uploads: Sequence[scorer.Upload]) -> int:
    predictions = check(db, actor, round_, uploads)
    draft = Draft(
        user_id=actor.user_id,
        round_id=round_.id,
        checked_at=db.now,
        digest=predictions.digest,
        summary=summary_of(db, actor, round_, predictions),
        predictions=predictions.to_bytes(),
    )
    with (
        as_one_file(db, uploads) as upload,
        storing(db, upload.file, UPLOAD_TYPE) as file,
        db.writing(keeps_caches=True),
    ):
        draft.file_id, draft.file_name = db.insert(file).id, upload.name
        db.insert(draft)
        own = select(Draft.id).filter_by(user_id=actor.user_id, round_id=draft.round_id)
        discard_drafts(db, Draft.id.in_(own.order_by(Draft.id.desc()).offset(_KEPT_PER_ROUND)))
    return draft.id


def describe_draft(db: Db, actor: Actor, draft_id: int) -> Checked:
    draft = _own_draft(db, actor, draft_id)
    round_ = round_by_id(db, draft.round_id)
    released_manifest(db, actor, round_)
    quota = quota_of(db, actor.user_id, round_)
    same_as = quota.earlier_with(draft.digest)
    return Checked(draft.id, round_, draft.file_name, draft.summary, quota.left, same_as)


def confirm_draft(
    db: Db, actor: Actor, draft_id: int, details: Details, received_at: datetime
) -> Outcome:
    """The draft stays, so that a second click finds it and gets the first result."""
    with db.writing():
        draft = _own_draft(db, actor, draft_id)
        round_ = round_by_id(db, draft.round_id)
        manifest = released_manifest(db, actor, round_)
        try:
            predictions = scorer.Predictions.from_bytes(manifest, draft.predictions)
        except ValueError:
            raise Conflict("The test set has changed since this check. Upload again.") from None
        file = db.find(StoredFile, draft.file_id)
        parsed = ParsedUpload(predictions, file, draft.file_name, details, received_at)
        return spend_attempt(db, actor, round_, parsed)


def discard_drafts(db: Db, which: ColumnElement[bool]) -> None:
    for draft in db.scalars(select(Draft).where(which)).all():
        db.delete(draft)
        if not db.scalar(select(Submission.id).filter_by(file_id=draft.file_id)):
            erase(db, draft.file_id)


def forget_expired(db: Db) -> None:
    with db.writing(keeps_caches=True):
        discard_drafts(db, Draft.checked_at < db.now - _LIFETIME)


def _own_draft(db: Db, actor: Actor, draft_id: int) -> Draft:
    draft = db.get(Draft, draft_id) if 0 < draft_id <= LARGEST_ID else None
    if not draft or draft.user_id != actor.user_id:
        raise NotFound("This check has expired. Upload the file again; no attempt was spent.")
    return draft
