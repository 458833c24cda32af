"""In the browser, picking a file only checks it. Confirming the draft spends the attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, select, update

import scorer
from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound, PortalError
from app.core.files import StoredFile, erase
from app.core.site import LARGEST_ID, Db
from app.core.tables import Json
from app.datasets.manifests import released_manifest
from app.models.challenges import Round
from app.models.submissions import Draft, Submission
from app.submissions.admission import require_attempt
from app.submissions.attempts import Quota, quota_of
from app.submissions.checking import check, is_large, summary_of
from app.submissions.details import SubmissionOptions
from app.submissions.eligibility import Eligibility, eligibility_of
from app.submissions.receipts import find_receipt
from app.submissions.recording import scored_transaction
from app.submissions.submitting import Outcome, admit, require_accepted, spend_attempt
from app.submissions.uploads import StoredUpload, storing_upload, unpack_predictions

_LIFETIME = timedelta(days=1)
_KEPT_PER_ROUND, _KEPT_IF_LARGE = 5, 2


@dataclass(frozen=True)
class Checked:
    id: int
    round: Round
    file_name: str
    summary: Json
    quota: Quota
    # The caller's earlier submission with the same predictions, if there is one.
    same_as: int | None
    # Why it cannot be submitted now, if it cannot.
    obstacle: str
    eligibility: Eligibility


@dataclass(frozen=True)
class Unconfirmed:
    id: int
    file_name: str
    checked_at: datetime


def save_draft(db: Db, actor: Actor, round_: Round, uploads: Sequence[scorer.Upload]) -> int:
    predictions = check(db, actor, round_, uploads)
    summary = summary_of(db, actor, round_, predictions)
    whose = {"user_id": actor.user_id, "round_id": round_.id}
    kept = _KEPT_IF_LARGE if is_large(db, round_) else _KEPT_PER_ROUND
    with storing_upload(db, uploads, predictions) as upload, db.writing():
        columns = upload.insert_files(db)
        draft = db.insert(Draft(checked_at=db.now, summary=summary, **whose, **columns))
        # After a restore, the id of a draft that had expired is given out again.
        db.execute(update(Submission).filter_by(draft_id=draft.id).values(draft_id=None))
        own = select(Draft.id).filter_by(**whose).order_by(Draft.id.desc())
        discard_drafts(db, Draft.id.in_(own.offset(kept)))
    return draft.id


def describe_draft(db: Db, actor: Actor, draft_id: int) -> Checked:
    draft = _own_draft(db, actor, draft_id)
    round_ = round_by_id(db, draft.round_id)
    manifest, summary = released_manifest(db, actor, round_), draft.summary
    if "rows" not in summary:  # checked before an upgrade
        summary = _predictions_of(db, manifest, draft_id).summary() | summary
    quota, obstacle = quota_of(db, actor.user_id, round_), ""
    try:
        require_attempt(db, actor, round_, quota)
    except PortalError as refusal:
        obstacle = str(refusal)
    same_as = quota.earlier_with(draft.digest)
    eligibility = eligibility_of(db, actor.user_id, round_, quota)
    return Checked(
        draft.id, round_, draft.file_name, summary, quota, same_as, obstacle, eligibility
    )


def round_of_draft(db: Db, actor: Actor, draft_id: int) -> Round | None:
    own = select(Draft.round_id).filter_by(id=draft_id, user_id=actor.user_id)
    return db.scalar(select(Round).where(Round.id.in_(own)))


def submitted_as(db: Db, actor: Actor, draft_id: int) -> int | None:
    """Finds the submission that one of the actor's drafts became, even after the draft is gone."""
    if not 0 < draft_id <= LARGEST_ID:
        return None
    return db.scalar(select(Submission.id).filter_by(draft_id=draft_id, user_id=actor.user_id))


def unconfirmed(db: Db, actor: Actor, round_: Round, quota: Quota) -> Unconfirmed | None:
    """Finds the actor's latest check, if it is unscored and nothing was submitted after it."""
    own = select(Draft).filter_by(user_id=actor.user_id, round_id=round_.id)
    draft = db.scalar(own.order_by(Draft.id.desc()).limit(1))
    if not draft or quota.earlier_with(draft.digest):
        return None
    since = Submission.id.in_(quota.spent), Submission.received_at > draft.checked_at
    if db.scalar(select(Submission.id).filter_by(user_id=actor.user_id).where(*since).limit(1)):
        return None
    return Unconfirmed(draft.id, draft.file_name, draft.checked_at)


def confirm_draft(
    db: Db, actor: Actor, draft_id: int, options: SubmissionOptions, received_at: datetime
) -> Outcome:
    """Spends an attempt on a draft. Confirming it again gives the first outcome."""
    submission_id = submitted_as(db, actor, draft_id)
    if not submission_id:
        submission_id = _submit_draft(db, actor, draft_id, options, received_at)
    _, receipt = find_receipt(db, actor, submission_id)
    return Outcome(receipt, is_new=submission_id == submitted_as(db, actor, draft_id))


def discard_drafts(db: Db, which: ColumnElement[bool]) -> None:
    """Deletes drafts, and those of their files that no submission has taken over."""
    for draft in db.scalars(select(Draft).where(which)).all():
        db.delete(draft)
        for column in ("file_id", "predictions_file_id"):
            file_id = getattr(draft, column)
            if file_id and not db.scalar(select(Submission.id).filter_by(**{column: file_id})):
                erase(db, file_id)


def forget_expired(db: Db) -> None:
    with db.writing():
        discard_drafts(db, Draft.checked_at < db.now - _LIFETIME)


def _submit_draft(
    db: Db, actor: Actor, draft_id: int, options: SubmissionOptions, received_at: datetime
) -> int:
    draft = _own_draft(db, actor, draft_id)
    round_ = round_by_id(db, draft.round_id)
    manifest = released_manifest(db, actor, round_)
    if earlier := admit(db, actor, round_, draft.digest, received_at).earlier_with(draft.digest):
        return earlier
    require_accepted(draft.summary.get("suspicions", ()), options.accept_suspicions)
    predictions = _predictions_of(db, manifest, draft_id)
    labels_digest = predictions.labels_digest
    with scored_transaction(db, round_, predictions) as (round_, evaluation):
        upload = _upload_of(db, _own_draft(db, actor, draft_id), labels_digest)
        submission_id, is_new = spend_attempt(
            db, actor, round_, upload, evaluation, options, received_at, consent=options
        )
        if is_new:
            db.find(Submission, submission_id).draft_id = draft_id
    return submission_id


def _predictions_of(db: Db, manifest: scorer.Manifest, draft_id: int) -> scorer.Predictions:
    try:
        return unpack_predictions(db, manifest, Draft, draft_id)
    except ValueError:
        raise Conflict("The test set has changed since this check. Upload again.") from None


def _upload_of(db: Db, draft: Draft, labels_digest: str) -> StoredUpload:
    packed_file_id = draft.predictions_file_id
    return StoredUpload(
        file=db.find(StoredFile, draft.file_id),
        file_name=draft.file_name,
        digest=draft.digest,
        labels_digest=labels_digest,
        packed=draft.predictions,
        packed_file=db.find(StoredFile, packed_file_id) if packed_file_id else None,
    )


def _own_draft(db: Db, actor: Actor, draft_id: int) -> Draft:
    draft = db.get(Draft, draft_id) if 0 < draft_id <= LARGEST_ID else None
    if not draft or draft.user_id != actor.user_id:
        raise NotFound(
            "This check has expired. Your dashboard lists all that was submitted. "
            "If this file is not among it, upload it again."
        )
    return draft
