"""In the browser, picking a file only checks it. Confirming the draft spends the attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, bindparam, select, update

import scorer
from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.files import StoredFile, erase
from app.core.site import LARGEST_ID, Db
from app.core.tables import Json
from app.datasets.manifests import released_manifest
from app.models.challenges import Round
from app.models.submissions import Draft, Submission
from app.submissions.checking import check, is_large, summary_of
from app.submissions.details import Details, SubmissionOptions, details_of
from app.submissions.receipts import find_receipt
from app.submissions.recording import scored_transaction
from app.submissions.standing import Standing, standing_of
from app.submissions.submitting import Outcome, Sending, admit, spend_attempt
from app.submissions.uploads import StoredUpload, storing_upload, unpack_predictions

_LIFETIME = timedelta(days=1)
_KEPT_PER_ROUND, _KEPT_IF_LARGE = 5, 2
_OWN_DRAFTS = (
    select(Draft)
    .filter_by(user_id=bindparam("user"), round_id=bindparam("round"))
    .order_by(Draft.id.desc())
)


@dataclass(frozen=True)
class Checked:
    id: int
    file_name: str
    summary: Json
    standing: Standing
    # The caller's earlier submission with the same predictions, if there is one.
    same_as: int | None
    # What was said about the entrant's latest submission, to start from.
    details: Details


@dataclass(frozen=True)
class Unconfirmed:
    id: int
    file_name: str
    checked_at: datetime


def save_draft(db: Db, actor: Actor, round_: Round, uploads: Sequence[scorer.Upload]) -> int:
    predictions = check(db, actor, round_, uploads)
    summary = summary_of(db, actor, round_, predictions)
    summary["is_sample"] = scorer.is_sample(predictions)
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
        summary = _predictions_of(db, manifest, draft).summary() | summary
    standing, details = standing_of(db, actor, round_), Details()
    if standing.readable:
        details = details_of(db.find(Submission, standing.readable[-1].id))
    same_as = standing.earlier_with(draft.digest)
    return Checked(draft.id, draft.file_name, summary, standing, same_as, details)


def round_of_draft(db: Db, actor: Actor, draft_id: int) -> Round | None:
    own = select(Draft.round_id).filter_by(id=draft_id, user_id=actor.user_id)
    return db.scalar(select(Round).where(Round.id.in_(own)))


def submitted_as(db: Db, actor: Actor, draft_id: int) -> int | None:
    """Finds the submission that one of the actor's drafts became, even after the draft is gone."""
    if not 0 < draft_id <= LARGEST_ID:
        return None
    return db.scalar(select(Submission.id).filter_by(draft_id=draft_id, user_id=actor.user_id))


def unconfirmed(db: Db, standing: Standing) -> Unconfirmed | None:
    """Finds the user's latest check but the sample's, unless it or a later one was submitted."""
    drafts = db.scalars(_OWN_DRAFTS, {"user": standing.user_id, "round": standing.round.id}).all()
    draft = next((each for each in drafts if not each.summary.get("is_sample")), None)
    if not draft or standing.earlier_with(draft.digest):
        return None
    sent = [each.received_at for each in standing.spent if each.sender_id == standing.user_id]
    if any(received_at > draft.checked_at for received_at in sent):
        return None
    return Unconfirmed(draft.id, draft.file_name, draft.checked_at)


def confirm_draft(
    db: Db,
    actor: Actor,
    draft_id: int,
    options: SubmissionOptions,
    received_at: datetime,
    shown: str = "",
) -> Outcome:
    """Spends an attempt on a draft. Confirming it again gives the first outcome."""
    if submission_id := submitted_as(db, actor, draft_id):
        return Outcome(find_receipt(db, actor, submission_id)[1], is_new=True)
    draft = _own_draft(db, actor, draft_id)
    round_ = round_by_id(db, draft.round_id)
    manifest, suspicions = released_manifest(db, actor, round_), draft.summary.get("suspicions", ())
    sending = Sending(options, options, received_at, suspicions, draft_id, shown)
    standing = standing_of(db, actor, round_, received_at)
    if not (receipt := admit(db, actor, standing, draft.digest, sending)):
        predictions = _predictions_of(db, manifest, draft)
        labels_digest = predictions.labels_digest
        with scored_transaction(db, round_, predictions) as (round_, evaluations):
            upload = _upload_of(db, _own_draft(db, actor, draft_id), labels_digest)
            receipt = spend_attempt(db, actor, round_, upload, evaluations, sending).receipt
    return Outcome(receipt, is_new=receipt.id == submitted_as(db, actor, draft_id))


def dismiss_draft(db: Db, actor: Actor, draft_id: int) -> Round:
    """Discards a check, and the earlier ones whose reminders would take its place."""
    with db.writing():
        round_ = round_by_id(db, _own_draft(db, actor, draft_id).round_id)
        own = (Draft.user_id == actor.user_id) & (Draft.round_id == round_.id)
        discard_drafts(db, own & (Draft.id <= draft_id))
    return round_


def discard_drafts(db: Db, which: ColumnElement[bool]) -> None:
    """Deletes drafts, and those of their files that no submission has taken over."""
    for draft in db.scalars(select(Draft).where(which)).all():
        db.delete(draft)
        for column in ("file_id", "predictions_file_id"):
            file_id = getattr(draft, column)
            if not db.scalar(select(Submission.id).filter_by(**{column: file_id})):
                erase(db, file_id)


def forget_expired(db: Db) -> None:
    with db.writing():
        discard_drafts(db, Draft.checked_at < db.now - _LIFETIME)


def _predictions_of(db: Db, manifest: scorer.Manifest, draft: Draft) -> scorer.Predictions:
    try:
        return unpack_predictions(db, manifest, draft.predictions_file_id)
    except ValueError:
        raise Conflict("The test set has changed since this check. Upload again.") from None


def _upload_of(db: Db, draft: Draft, labels_digest: str) -> StoredUpload:
    return StoredUpload(
        file=db.find(StoredFile, draft.file_id),
        file_name=draft.file_name,
        digest=draft.digest,
        labels_digest=labels_digest,
        predictions_file=db.find(StoredFile, draft.predictions_file_id),
    )


def _own_draft(db: Db, actor: Actor, draft_id: int) -> Draft:
    draft = db.get(Draft, draft_id) if 0 < draft_id <= LARGEST_ID else None
    if not draft or draft.user_id != actor.user_id:
        raise NotFound(
            "This check has expired. Your dashboard lists all that was submitted. "
            "If this file is not among it, upload it again."
        )
    return draft
