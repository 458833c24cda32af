"""What can change about a submission. Its predictions, time and attempt never do."""

from sqlalchemy import select

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Forbidden, Invalid
from app.core.site import Db
from app.mail.outbox import queue
from app.models.accounts import User
from app.models.challenges import Round
from app.models.submissions import Attempt, Status, Submission
from app.models.teams import Membership
from app.submissions.choices import update_choices
from app.submissions.details import Details
from app.submissions.receipts import find_receipt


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
        if changed.get("code_url", submission.code_url) != submission.code_url:
            submission.is_code_checked = False
        for field, text in changed.items():
            setattr(submission, field, text)
        detail = f"#{submission.id}"
        record(db, actor, "submission.described", detail, challenge_id=round_.challenge.id)


def mark_code(db: Db, actor: Actor, submission_id: int, is_checked: bool) -> None:
    """Notes that an organiser has checked an entry's code. The mark goes if the link changes."""
    with db.writing():
        round_, submission = _changeable(db, actor, submission_id)
        actor.require_organiser(round_.challenge.id)
        if is_checked and not submission.code_url:
            raise Conflict("This entry has no link to its code.")
        submission.is_code_checked = is_checked
        action = "submission.code_checked" if is_checked else "submission.code_unchecked"
        record(db, actor, action, f"#{submission.id}", challenge_id=round_.challenge.id)


def set_withdrawn(db: Db, actor: Actor, submission_id: int, is_withdrawn: bool) -> None:
    """Withdraws an entry, or restores one that was withdrawn. No attempt comes back."""
    with db.writing():
        round_, submission = _not_final(db, actor, submission_id)
        if submission.status == "disqualified":
            refusal = Conflict if actor.organises(round_.challenge.id) else Forbidden
            raise refusal("This entry is disqualified, and stays so until an organiser lifts that.")
        submission.is_withdrawn = is_withdrawn
        submission.status = "withdrawn" if is_withdrawn else "active"
        _record(db, actor, round_, submission, "withdrawn" if is_withdrawn else "restored")


def disqualify(db: Db, actor: Actor, submission_id: int, reason: str) -> None:
    with db.writing():
        round_, submission = _not_final(db, actor, submission_id)
        actor.require_organiser(round_.challenge.id)
        if not reason:
            raise Invalid("Give a reason. The participant will read it.", "reason")
        if submission.status == "disqualified":
            raise Conflict(f"This entry is disqualified already: {submission.status_reason}")
        submission.status, submission.status_reason = "disqualified", reason
        _record(db, actor, round_, submission, "disqualified")
        _tell_owners(db, submission, f"{round_.challenge.name}: submission disqualified")


def reinstate(db: Db, actor: Actor, submission_id: int) -> Status:
    """Lifts a disqualification, and returns the new status. A withdrawn entry stays withdrawn."""
    with db.writing():
        round_, submission = _not_final(db, actor, submission_id)
        actor.require_organiser(round_.challenge.id)
        if submission.status != "disqualified":
            raise Conflict("This entry is not disqualified.")
        status: Status = "withdrawn" if submission.is_withdrawn else "active"
        submission.status, submission.status_reason = status, ""
        _record(db, actor, round_, submission, "restored")
        _tell_owners(db, submission, f"{round_.challenge.name}: submission restored")
    return status


def may_change(db: Db, actor: Actor, round_: Round, submission_id: int) -> bool:
    """Tells whether the entry is the actor's. A team's entry is its present members'."""
    submission = db.find(Submission, submission_id)
    if actor.organises(round_.challenge.id):
        return True
    if not submission.team_id:
        return submission.user_id == actor.id
    members = db.scalars(select(Membership.user_id).filter_by(team_id=submission.team_id)).all()
    if members:
        return actor.id in members
    charged = db.scalars(select(Attempt.user_id).filter_by(submission_id=submission.id)).all()
    return charged == [actor.id]


def _changeable(db: Db, actor: Actor, submission_id: int) -> tuple[Round, Submission]:
    round_, _ = find_receipt(db, actor, submission_id)
    if not may_change(db, actor, round_, submission_id):
        raise Forbidden("This entry belongs to a team that you are not in.")
    return round_, db.find(Submission, submission_id)


def _not_final(db: Db, actor: Actor, submission_id: int) -> tuple[Round, Submission]:
    round_, submission = _changeable(db, actor, submission_id)
    if round_.phase.finalised_at:
        raise Conflict("This phase is final, so its entries can no longer change.")
    return round_, submission


def _record(db: Db, actor: Actor, round_: Round, submission: Submission, verb: str) -> None:
    """Follows up a change of status."""
    update_choices(db, round_, submission.user_id, submission.team_id)
    detail = f"#{submission.id} {submission.status_reason}".strip()
    about = {"user_id": submission.user_id, "challenge_id": round_.challenge.id}
    record(db, actor, f"submission.{verb}", detail, **about)


def _tell_owners(db: Db, submission: Submission, subject: str) -> None:
    owners = select(User.email).join(Attempt, Attempt.user_id == User.id)
    body = f"An organiser ruled on submission #{submission.id}. {submission.status_reason}".strip()
    if submission.status == "withdrawn":
        body += " It stays withdrawn until you restore it."
    for address in db.scalars(
        owners.where(
            Attempt.submission_id == submission.id, Attempt.is_readable, User.deleted_at.is_(None)
        )
    ).all():
        queue(db, address, subject, body, f"/submissions/{submission.id}")
