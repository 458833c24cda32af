"""A submission as its owner or an organiser may see it. Pages and API both get this."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.files import Download, StoredFile
from app.core.site import Db
from app.core.tables import Json
from app.datasets.rounds import Round, round_by_ids
from app.eula.gate import require_reader
from app.evaluation.feedback import Detail, detail_for, filtered
from app.evaluation.scoring import Evaluation
from app.submissions.attempts import allowance_of
from app.submissions.models import Attempt, Status, Submission


@dataclass(frozen=True)
class Receipt:
    id: int
    challenge: str
    phase: str
    track: str
    attempt: int
    attempts_left: int
    received_at: datetime
    file_name: str
    file_size: int
    sha256: str
    status: Status
    status_reason: str
    method: str
    description: str
    paper_url: str
    training_data: str
    label_version: int
    feedback: Detail
    result: Json | None


def receipt_of(
    db: Db, actor: Actor, round_: Round, submission: Submission, evaluation: Evaluation, left: int
) -> Receipt:
    detail = detail_for(actor, round_.phase, db.now, is_spent=not left)
    return Receipt(
        id=submission.id,
        challenge=round_.challenge.slug,
        phase=round_.phase.slug,
        track=round_.track.kind,
        attempt=submission.attempt,
        attempts_left=left,
        received_at=submission.received_at,
        file_name=submission.file_name,
        file_size=submission.file_size,
        sha256=submission.sha256,
        status=submission.status,
        status_reason=submission.status_reason,
        method=submission.method,
        description=submission.description,
        paper_url=submission.paper_url,
        training_data=submission.training_data,
        label_version=evaluation.label_version,
        feedback=detail,
        result=filtered(evaluation.result, detail),
    )


def own_receipts(db: Db, actor: Actor, round_: Round) -> list[Receipt]:
    """The caller's own and their team's, oldest first."""
    require_reader(db, actor, round_.challenge)
    allowance = allowance_of(db, actor.user_id, round_)
    return _receipts(db, actor, round_, list(allowance.spent), allowance.left)


def own_receipt(db: Db, actor: Actor, round_: Round, submission_id: int) -> Receipt:
    submission = visible_submission(db, actor, submission_id)
    if (submission.phase_id, submission.track_id) != (round_.phase.id, round_.track.id):
        raise NotFound
    owner = submission.user_id if actor.is_organiser else actor.user_id
    return _receipts(db, actor, round_, [submission.id], allowance_of(db, owner, round_).left)[0]


def find_receipt(db: Db, actor: Actor, submission_id: int) -> tuple[Round, Receipt]:
    submission = visible_submission(db, actor, submission_id)
    round_ = round_by_ids(db, submission.phase_id, submission.track_id)
    require_reader(db, actor, round_.challenge)
    return round_, own_receipt(db, actor, round_, submission_id)


def uploaded_file(db: Db, actor: Actor, submission_id: int) -> Download:
    find_receipt(db, actor, submission_id)
    submission = db.find(Submission, submission_id)
    if not submission.file_id:
        raise NotFound("The file was erased with its sender's account.")
    return Download(db.find(StoredFile, submission.file_id), submission.file_name)


def visible_submission(db: Db, actor: Actor, submission_id: int) -> Submission:
    """Someone else's looks the same as one that does not exist."""
    submission = db.find(Submission, submission_id)
    counted = select(Attempt.id).filter_by(submission_id=submission.id, user_id=actor.id)
    if not actor.is_organiser and not db.scalar(counted):
        raise NotFound
    return submission


def _receipts(db: Db, actor: Actor, round_: Round, ids: list[int], left: int) -> list[Receipt]:
    rows = db.execute(
        select(Submission, Evaluation)
        .join(Evaluation, Evaluation.submission_id == Submission.id)
        .where(Submission.id.in_(ids), Evaluation.label_version == round_.label_version)
        .order_by(Submission.id)
    )
    return [receipt_of(db, actor, round_, *row, left) for row in rows]
