"""Spending an attempt. Everything that decides it happens in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import scorer
from app.audit.log import record
from app.catalogue.rounds import round_by_id
from app.challenges.models import Round
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.files import StoredFile, storing
from app.core.site import Db
from app.core.text import Input, Link, OptionalLine, OptionalParagraph
from app.core.throttle import Throttle
from app.datasets.manifests import manifest_of
from app.eula.gate import require_approval
from app.labels.models import Evaluation
from app.labels.scoring import evaluator
from app.submissions.attempts import Quota, charge, quota_of
from app.submissions.checking import as_one_file, read_uploads
from app.submissions.models import Submission
from app.submissions.pooling import pool
from app.submissions.receipts import Receipt, own_receipt, receipt_of

# Apart from the checks' limit, so that many checks cannot block a submission at the deadline.
_UNSCORED_UPLOADS = Throttle("uploads that scored nothing", limit=120, minutes=1)
UPLOAD_TYPE = "application/octet-stream"


class Details(Input, frozen=True):
    method: OptionalLine = ""
    description: OptionalParagraph = ""
    paper_url: Link = ""
    training_data: OptionalLine = ""


@dataclass(frozen=True)
class ParsedUpload:
    predictions: scorer.Predictions
    file: StoredFile
    file_name: str
    details: Details
    received_at: datetime


@dataclass(frozen=True)
class Outcome:
    receipt: Receipt
    is_new: bool


def submit(
    db: Db,
    actor: Actor,
    round_: Round,
    uploads: Sequence[scorer.Upload],
    details: Details,
    received_at: datetime,
) -> Outcome:
    require_approval(db, actor, round_.challenge)
    round_.require_released(received_at)
    _UNSCORED_UPLOADS.require_room(db, actor.user_id)
    try:
        predictions = read_uploads(manifest_of(db, round_.test_set), uploads)
        with as_one_file(db, uploads) as upload, storing(db, upload.file, UPLOAD_TYPE) as file:
            outcome = spend_attempt(
                db,
                actor,
                round_,
                ParsedUpload(predictions, file, upload.name, details, received_at),
            )
    except (scorer.Refused, Conflict):
        _UNSCORED_UPLOADS.count(db, actor.user_id)
        round_.require_open(received_at)  # fixing the file would not help, so say this first
        raise
    if not outcome.is_new:
        _UNSCORED_UPLOADS.count(db, actor.user_id)
    return outcome


def spend_attempt(db: Db, actor: Actor, round_: Round, parsed: ParsedUpload) -> Outcome:
    round_id = round_.id
    with db.writing():
        round_ = round_by_id(db, round_id)
        require_approval(db, actor, round_.challenge)
        quota = quota_of(db, actor.user_id, round_)
        # Before the deadline is looked at: a retry after a lost reply may well arrive late.
        if earlier := quota.earlier_with(parsed.predictions.digest):
            return Outcome(own_receipt(db, actor, round_, earlier), is_new=False)
        round_.require_open(parsed.received_at)
        if quota.team_id:
            # A team formed after a deadline may have been over the limit when the phase reopened.
            pool(db, round_, quota.team_id, quota.members)
            quota = quota_of(db, actor.user_id, round_)
        if not quota.left:
            raise Conflict(
                f"No attempts are left: all {quota.allowed} for this track and phase are spent."
            )
        submission, evaluation = score_and_store(db, actor, round_, parsed, quota)
        for member in quota.members:
            charge(db, round_, member, submission.id, submission.attempt)
        detail = f"#{submission.id}, {round_.label}, attempt {submission.attempt}"
        record(db, actor, "submission.scored", detail, challenge_id=round_.challenge.id)
        receipt = receipt_of(db, actor, round_, submission, evaluation, quota.left - 1)
    return Outcome(receipt, is_new=True)


def score_and_store(
    db: Db, actor: Actor, round_: Round, parsed: ParsedUpload, quota: Quota | None
) -> tuple[Submission, Evaluation]:
    """Scores the entry and writes it down. Without a quota it is a reference."""
    if parsed.predictions.manifest.digest != round_.test_set.manifest_digest:
        raise Conflict("The test set changed while you were uploading. Upload the file again.")
    evaluation = evaluator(db, round_.test_set.id, round_.label_version)(parsed.predictions)
    submission = Submission(
        round_id=round_.id,
        test_set_id=round_.test_set.id,
        user_id=actor.user_id,
        team_id=quota.team_id if quota else None,
        made_by_team=bool(quota and quota.team_id),
        is_reference=quota is None,
        attempt=len(quota.spent) + 1 if quota else 0,
        received_at=parsed.received_at,
        file_id=db.insert(parsed.file).id,
        file_name=parsed.file_name,
        file_size=parsed.file.size,
        sha256=parsed.file.sha256,
        digest=parsed.predictions.digest,
        labels_digest=parsed.predictions.labels_digest,
        predictions=parsed.predictions.to_bytes(),
        **parsed.details.model_dump(),
    )
    evaluation.submission_id = db.insert(submission).id
    db.add(evaluation)
    return submission, evaluation
