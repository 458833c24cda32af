"""A submission as its owner or an organiser may see it. Pages and API both get this."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.files import Download, StoredFile
from app.core.site import Db
from app.core.tables import Json
from app.eula.gate import require_reader
from app.labels.feedback import Detail, detail_for, result_for
from app.models.challenges import Round
from app.models.labels import Evaluation
from app.models.submissions import Attempt, Status, Submission
from app.submissions.attempts import quota_of, team_and_members
from app.submissions.eligibility import Unranked


@dataclass(frozen=True)
class Receipt:
    id: int
    challenge: str
    phase: str
    track: str
    attempt: int
    attempts_left: int
    received_at: datetime
    sent_by: str
    file_name: str
    file_size: int
    sha256: str
    status: Status
    status_reason: str
    unranked: Unranked | None
    method: str
    description: str
    paper_url: str
    code_url: str
    training_data: str
    label_version: int
    feedback: Detail
    result: Json | None


def _receipt(
    actor: Actor,
    round_: Round,
    submission: Submission,
    evaluation: Evaluation,
    left: int,
    detail: Detail,
) -> Receipt:
    return Receipt(
        id=submission.id,
        challenge=round_.challenge.slug,
        phase=round_.phase.slug,
        track=round_.track.slug,
        attempt=submission.attempt,
        attempts_left=left,
        received_at=submission.received_at,
        sent_by=submission.sent_by,
        file_name=submission.file_name,
        file_size=submission.file_size,
        sha256=submission.sha256,
        status=submission.status,
        status_reason=submission.status_reason,
        unranked=submission.unranked,
        method=submission.method,
        description=submission.description,
        paper_url=submission.paper_url,
        code_url=submission.code_url,
        training_data=submission.training_data,
        label_version=evaluation.label_version,
        feedback=detail,
        result=result_for(actor, round_, evaluation.result, detail),
    )


def own_receipts(db: Db, actor: Actor, round_: Round) -> list[Receipt]:
    """Lists the caller's own submissions and their team's, oldest first."""
    require_reader(db, actor, round_.challenge)
    quota = quota_of(db, actor.user_id, round_)
    return _receipts(db, actor, round_, list(quota.readable), quota.left)


def own_receipt(db: Db, actor: Actor, round_: Round, submission_id: int) -> Receipt:
    submission = visible_submission(db, actor, submission_id)
    if submission.round_id != round_.id:
        raise NotFound
    owner = submission.user_id if actor.organises(round_.challenge.id) else actor.user_id
    return _receipts(db, actor, round_, [submission.id], quota_of(db, owner, round_).left)[0]


def find_receipt(db: Db, actor: Actor, submission_id: int) -> tuple[Round, Receipt]:
    submission = visible_submission(db, actor, submission_id)
    round_ = round_by_id(db, submission.round_id)
    require_reader(db, actor, round_.challenge)
    return round_, own_receipt(db, actor, round_, submission_id)


def uploaded_file(db: Db, actor: Actor, submission_id: int) -> Download:
    find_receipt(db, actor, submission_id)
    submission = db.find(Submission, submission_id)
    if not submission.file_id:
        raise NotFound("The file was erased with its sender's account.")
    return Download(db.find(StoredFile, submission.file_id), submission.file_name)


def visible_submission(db: Db, actor: Actor, submission_id: int) -> Submission:
    """Finds a submission. Someone else's looks the same as one that does not exist."""
    submission = db.find(Submission, submission_id)
    counted = select(Attempt.id).filter_by(
        submission_id=submission.id, user_id=actor.id, is_readable=True
    )
    challenge = db.find(Round, submission.round_id).challenge
    if not actor.organises(challenge.id) and not db.scalar(counted):
        raise NotFound
    return submission


def _receipts(db: Db, actor: Actor, round_: Round, ids: list[int], left: int) -> list[Receipt]:
    if not ids:
        return []
    _, members = team_and_members(db, actor.user_id, round_.challenge.id)
    detail = detail_for(db, actor, round_, members)
    rows = db.execute(
        select(Submission, Evaluation)
        .join(Evaluation, Evaluation.submission_id == Submission.id)
        .where(Submission.id.in_(ids), Evaluation.label_version == round_.label_version)
        .order_by(Submission.id)
    )
    return [_receipt(actor, round_, *row, left, detail) for row in rows]
