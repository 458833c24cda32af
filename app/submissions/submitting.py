"""Spending an attempt. Everything that decides it happens in one transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import scorer
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.files import StoredFile, storing
from app.core.site import Db
from app.core.text import Input, Link, OptionalLine, OptionalParagraph
from app.core.throttle import Throttle
from app.datasets.rounds import Round, manifest_of, round_by_ids
from app.eula.gate import require_approval
from app.evaluation.scoring import Evaluation, evaluator
from app.submissions.attempts import Allowance, allowance_of, charge
from app.submissions.checking import as_one_file, read_uploads
from app.submissions.models import Submission
from app.submissions.pooling import pool
from app.submissions.receipts import Receipt, own_receipt, receipt_of

# Apart from the checks' limit, so that many checks cannot block a submission at the deadline.
_FRUITLESS = Throttle("uploads that scored nothing", limit=120, minutes=1)
UPLOAD_TYPE = "application/octet-stream"


class Details(Input, frozen=True):
    method: OptionalLine = ""
    description: OptionalParagraph = ""
    paper_url: Link = ""
    training_data: OptionalLine = ""


@dataclass(frozen=True)
class Entry:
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
    _FRUITLESS.require_room(db, actor.user_id)
    try:
        predictions = read_uploads(manifest_of(db, round_.test_set), uploads)
        with as_one_file(db, uploads) as upload, storing(db, upload.file, UPLOAD_TYPE) as file:
            outcome = spend_attempt(
                db, actor, round_, Entry(predictions, file, upload.name, details, received_at)
            )
    except (scorer.Refused, Conflict):
        _FRUITLESS.count(db, actor.user_id)
        round_.require_open(received_at)  # fixing the file would not help, so say this first
        raise
    if not outcome.is_new:
        _FRUITLESS.count(db, actor.user_id)
    return outcome


def spend_attempt(db: Db, actor: Actor, round_: Round, entry: Entry) -> Outcome:
    phase_id, track_id = round_.phase.id, round_.track.id
    with db.writing():
        round_ = round_by_ids(db, phase_id, track_id)
        require_approval(db, actor, round_.challenge)
        allowance = allowance_of(db, actor.user_id, round_)
        # Before the deadline is looked at: a retry after a lost reply may well arrive late.
        if earlier := allowance.earlier_with(entry.predictions.digest):
            return Outcome(own_receipt(db, actor, round_, earlier), is_new=False)
        round_.require_open(entry.received_at)
        if allowance.team_id:
            # A team formed after a deadline may have been over the limit when the phase reopened.
            pool(db, round_, allowance.team_id, allowance.members)
            allowance = allowance_of(db, actor.user_id, round_)
        if not allowance.left:
            raise Conflict(
                f"No attempts are left: all {allowance.allowed} for this track and phase are spent."
            )
        submission, evaluation = score_and_store(db, actor, round_, entry, allowance)
        for member in allowance.members:
            charge(db, round_, member, submission.id, submission.attempt)
        detail = f"#{submission.id}, {round_.label}, attempt {submission.attempt}"
        record(db, actor, "submission.scored", detail, challenge_id=round_.challenge.id)
        receipt = receipt_of(db, actor, round_, submission, evaluation, allowance.left - 1)
    return Outcome(receipt, is_new=True)


def score_and_store(
    db: Db, actor: Actor, round_: Round, entry: Entry, allowance: Allowance | None
) -> tuple[Submission, Evaluation]:
    """Scores the entry and writes it down. Without an allowance it is a reference."""
    if entry.predictions.manifest.digest != round_.test_set.manifest_digest:
        raise Conflict("The test set changed while you were uploading. Upload the file again.")
    evaluation = evaluator(db, round_.test_set.id, round_.label_version)(entry.predictions)
    submission = Submission(
        phase_id=round_.phase.id,
        track_id=round_.track.id,
        test_set_id=round_.test_set.id,
        user_id=actor.user_id,
        team_id=allowance.team_id if allowance else None,
        made_by_team=bool(allowance and allowance.team_id),
        is_reference=allowance is None,
        attempt=len(allowance.spent) + 1 if allowance else 0,
        received_at=entry.received_at,
        file_id=db.insert(entry.file).id,
        file_name=entry.file_name,
        file_size=entry.file.size,
        sha256=entry.file.sha256,
        digest=entry.predictions.digest,
        labels_digest=entry.predictions.labels_digest,
        predictions=entry.predictions.to_bytes(),
        **entry.details.model_dump(),
    )
    evaluation.submission_id = db.insert(submission).id
    db.add(evaluation)
    if round_.track.kind not in round_.phase.entered_tracks:
        round_.phase.entered_tracks = [*round_.phase.entered_tracks, round_.track.kind]
    return submission, evaluation
