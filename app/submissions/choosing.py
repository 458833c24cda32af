"""Lets entrants choose which of their entries are scored on the private part."""

from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Forbidden, PortalError
from app.core.site import Db
from app.models.challenges import CHOICES, Round
from app.models.submissions import Submission
from app.submissions.changes import may_change
from app.submissions.choices import update_choices
from app.submissions.confirming import require_as_shown
from app.submissions.receipts import find_receipt
from app.submissions.standing import Standing, standing_of


def choose(db: Db, actor: Actor, submission_id: int, shown: str = "") -> None:
    """Chooses an entry. In a benchmark that shows its private score, and cannot be taken back."""
    with db.writing():
        standing, submission = _standing_and_submission(db, actor, submission_id)
        if submission.choice in ("own", "scored"):
            return
        if refusal := choice_refusal(db, actor, standing, submission.id):
            raise refusal
        require_as_shown(actor, standing.cost_of_choosing, shown)
        submission.choice = "own" if standing.round.phase.closes_at else "scored"
        _finish(db, actor, standing.round, submission, "chosen")


def unchoose(db: Db, actor: Actor, submission_id: int) -> None:
    """Takes a choice back, so that the default fills its place."""
    with db.writing():
        standing, submission = _standing_and_submission(db, actor, submission_id)
        if refusal := _refusal_of_any_change(db, actor, standing, submission):
            raise refusal
        if submission.choice == "scored":
            raise Conflict("This entry's private score has been shown, so the choice stays.")
        if submission.choice == "own":
            submission.choice = None
            _finish(db, actor, standing.round, submission, "unchosen")


def choice_refusal(
    db: Db, actor: Actor, standing: Standing, submission_id: int
) -> PortalError | None:
    """Says why the actor cannot choose this entry now, if they cannot."""
    submission = db.find(Submission, submission_id)
    if refusal := _refusal_of_any_change(db, actor, standing, submission):
        return refusal
    if submission.status != "active" or submission.unranked:
        return Conflict("This entry takes no rank, so it cannot be chosen.")
    if standing.choices_left or submission.choice in ("own", "scored"):
        return None
    taken = " and ".join(f"#{each.id}" for each in standing.chosen)
    if any(each.choice == "own" for each in standing.chosen):
        return Conflict(f"You have chosen {taken}. To choose this one, first take a choice back.")
    return Conflict(f"All {CHOICES} choices are spent, on {taken}.")


def _refusal_of_any_change(
    db: Db, actor: Actor, standing: Standing, submission: Submission
) -> PortalError | None:
    round_ = standing.round
    if not round_.private_part_id:
        return Conflict("This phase has no private part, so there is nothing to choose.")
    if standing.exclusion:
        return standing.exclusion
    if not may_change(db, actor, round_, submission.id):
        return Forbidden("This entry belongs to a team that you are not in.")
    # An extension makes no exception, since the leaderboard may show private scores by now.
    if round_.phase.has_closed(standing.at):
        return Conflict(f"“{round_.phase.name}” has closed, so the choices are fixed.")
    return None


def _standing_and_submission(
    db: Db, actor: Actor, submission_id: int
) -> tuple[Standing, Submission]:
    round_, _ = find_receipt(db, actor, submission_id)
    return standing_of(db, actor, round_), db.find(Submission, submission_id)


def _finish(db: Db, actor: Actor, round_: Round, submission: Submission, verb: str) -> None:
    update_choices(db, round_, submission.user_id, submission.team_id)
    record(db, actor, f"submission.{verb}", f"#{submission.id}", challenge_id=round_.challenge.id)
