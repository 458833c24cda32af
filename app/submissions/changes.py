"""What can change about a submission. Its predictions, time and attempt never do."""

from sqlalchemy import select

from app.accounts.models import User
from app.audit.log import record
from app.challenges.models import Round
from app.core.actor import Actor
from app.core.errors import Conflict, Forbidden, Invalid
from app.core.site import Db
from app.mail.outbox import queue
from app.submissions.attempts import quota_of
from app.submissions.models import Attempt, Status, Submission
from app.submissions.receipts import find_receipt
from app.submissions.submitting import Details


def describe(db: Db, actor: Actor, submission_id: int, details: Details) -> None:
    with db.writing():
        round_, submission = _changeable(db, actor, submission_id)
        changed = details.model_dump(exclude_unset=True)
        # A paper usually appears after the ranking is final, so its link can still be added.
        if (
            round_.phase.finalised_at
            and changed.get("method", submission.method) != submission.method
        ):
            raise Conflict("This phase is final, so the method's name can no longer change.")
        for field, text in changed.items():
            setattr(submission, field, text)
        detail = f"#{submission.id}"
        record(db, actor, "submission.described", detail, challenge_id=round_.challenge.id)


def set_status(db: Db, actor: Actor, submission_id: int, status: Status, reason: str = "") -> None:
    """Owners withdraw and restore; organisers also disqualify. No attempt comes back."""
    with db.writing():
        round_, submission = _changeable(db, actor, submission_id)
        is_ruling = "disqualified" in (status, submission.status)
        if is_ruling:
            actor.require_organiser(round_.challenge.id)
        if status == "disqualified" and not reason:
            raise Invalid("Give a reason. The participant will read it.", "reason")
        if round_.phase.finalised_at:
            raise Conflict("This phase is final, so its entries can no longer change.")
        submission.status = status
        submission.status_reason = reason if status == "disqualified" else ""
        verb = "restored" if status == "active" else status
        record(
            db,
            actor,
            f"submission.{verb}",
            f"#{submission.id} {submission.status_reason}".strip(),
            user_id=submission.user_id,
            challenge_id=round_.challenge.id,
        )
        if is_ruling:
            _tell_owners(db, submission, f"{round_.challenge.name}: submission {verb}")


def _changeable(db: Db, actor: Actor, submission_id: int) -> tuple[Round, Submission]:
    """Someone who has left a team still sees what they were charged for, and no more."""
    round_, _ = find_receipt(db, actor, submission_id)
    submission = db.find(Submission, submission_id)
    if not actor.organises(round_.challenge.id) and submission.user_id != actor.id:
        team_id = quota_of(db, actor.user_id, round_).team_id
        if not team_id or team_id != submission.team_id:
            raise Forbidden("This entry belongs to a team that you are not in.")
    return round_, submission


def _tell_owners(db: Db, submission: Submission, subject: str) -> None:
    owners = select(User.email).join(Attempt, Attempt.user_id == User.id)
    body = f"An organiser ruled on submission #{submission.id}. {submission.status_reason}".strip()
    for address in db.scalars(
        owners.where(Attempt.submission_id == submission.id, User.deleted_at.is_(None))
    ).all():
        queue(db, address, subject, body, f"/submissions/{submission.id}")
