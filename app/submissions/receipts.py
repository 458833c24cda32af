"""A submission as its owner or an organiser may see it. Pages and API both get this."""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import bindparam, select

from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import NotFound
from app.core.files import Download, StoredFile
from app.core.site import Db
from app.core.tables import Json
from app.eula.gate import require_reader
from app.labels.evaluations import evaluations_at
from app.labels.feedback import Detail, result_for
from app.models.challenges import Part, Round
from app.models.labels import Evaluation
from app.models.submissions import Attempt, Choice, Status, Submission, Unranked
from app.submissions.owners import entered_by_organisers
from app.submissions.standing import Standing, standing_of

_EVALUATED = (
    evaluations_at(
        bindparam("round"), bindparam("part"), bindparam("version"), Submission, Evaluation
    )
    .where(Submission.id.in_(bindparam("ids", expanding=True)))
    .order_by(Submission.id)
)
_CHOSEN = _EVALUATED.where(Submission.choice.is_not(None))


@dataclass(frozen=True)
class Receipt:
    """`result` is from the videos that `part` names: the whole test set, or its public part.

    `choice` says whether the entry is scored on the private part: by `default`, by your `own`
    choice, or `scored` for good. `private_result` is null until that score is shown.
    """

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
    code_checked: bool
    training_data: str
    label_version: int
    feedback: Detail
    result: Json | None
    part: Part
    choice: Choice | None
    private_result: Json | None


def new_receipt(
    actor: Actor,
    standing: Standing,
    submission: Submission,
    evaluation: Evaluation,
    private: Evaluation | None = None,
) -> Receipt:
    round_, sender = standing.round, submission.user_id
    is_organiser = actor.organises(round_.challenge.id)
    detail: Detail = "everything" if is_organiser else standing.detail_of(sender)
    choice = submission.choice
    private_detail = standing.private_detail(choice)
    if choice == "default" and detail == "nothing":
        choice = None  # it would tell which entries are the best
    return Receipt(
        id=submission.id,
        challenge=round_.challenge.slug,
        phase=round_.phase.slug,
        track=round_.track.slug,
        attempt=submission.attempt,
        attempts_left=standing.left,
        received_at=submission.received_at,
        sent_by=standing.entrant.members.get(sender) or submission.sent_by,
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
        code_checked=bool(submission.is_code_checked and submission.code_url),
        training_data=submission.training_data,
        label_version=evaluation.label_version,
        feedback=detail,
        result=result_for(actor, round_, evaluation.result, detail),
        part=evaluation.part,
        choice=choice,
        private_result=result_for(actor, round_, private.result, private_detail)
        if private
        else None,
    )


def own_receipts(db: Db, actor: Actor, round_: Round) -> list[Receipt]:
    """Lists the caller's own submissions and their team's, oldest first."""
    require_reader(db, actor, round_.challenge)
    return receipts_of(db, actor, standing_of(db, actor, round_))


def own_receipt(db: Db, actor: Actor, round_: Round, submission_id: int) -> Receipt:
    submission = visible_submission(db, actor, submission_id)
    if submission.round_id != round_.id:
        raise NotFound
    owner = Actor(submission.user_id) if actor.organises(round_.challenge.id) else actor
    return receipts_of(db, actor, standing_of(db, owner, round_), [submission.id])[0]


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


def receipts_of(
    db: Db, actor: Actor, standing: Standing, ids: list[int] | None = None
) -> list[Receipt]:
    """Gives the receipts of these submissions, by default of all that the entrant may see."""
    if not (ids := ids or [each.id for each in standing.readable]):
        return []
    round_ = standing.round
    sought = {"round": round_.id, "version": round_.label_version, "ids": ids}
    private: dict[int, Evaluation] = {}
    if round_.private_part_id:
        # Only those are read that the actor may come to see.
        query = _EVALUATED if actor.organises(round_.challenge.id) else _CHOSEN
        private = {own.id: found for own, found in db.execute(query, sought | {"part": "private"})}
    receipts = [
        new_receipt(actor, standing, submission, evaluation, private.get(submission.id))
        for submission, evaluation in db.execute(_EVALUATED, sought | {"part": round_.parts[0]})
    ]
    by_organisers = entered_by_organisers(db, standing.round)
    return [
        replace(each, unranked="organiser") if each.id in by_organisers else each
        for each in receipts
    ]
