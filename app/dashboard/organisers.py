"""What needs an organiser's attention."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select

from app.challenges.lookup import organised_challenges, phases_of, tracks_of
from app.challenges.rounds import rounds_of
from app.core.actor import Actor
from app.core.paging import organised_by
from app.core.pending_files import PendingFile
from app.core.site import Db
from app.eula.versions import STARTER_TEXT, get_version
from app.labels.exposure import probing_attempts
from app.labels.reports import track_report
from app.mail.outbox import is_current
from app.models.accounts import User
from app.models.challenges import Challenge, Round, Track
from app.models.eula import Agreement
from app.models.mail import Mail
from app.models.submissions import Submission
from app.organising.parts import is_entered
from app.submissions.listing import IS_DUPLICATE


@dataclass(frozen=True)
class Task:
    text: str
    path: str
    count: int | None = None
    challenge: str = ""


def _count(db: Db, *conditions: ColumnElement[bool]) -> int:
    return db.scalar(select(func.count()).where(*conditions)) or 0


def totals(db: Db, actor: Actor) -> dict[str, int]:
    """Counts the records that the actor looks after."""
    agreements = organised_by(actor, Agreement.challenge_id)
    counts = {
        "approved_eulas": _count(db, agreements, Agreement.state == "approved"),
        "pending_eulas": _count(db, agreements, Agreement.state == "pending"),
        "submissions": _count(db, _own_submissions(actor), ~Submission.is_reference),
    }
    if actor.is_admin:
        counts["accounts"] = _count(db, User.deleted_at.is_(None))
        counts["unsent_mails"] = _count(db, Mail.next_try_at.is_not(None), is_current(db))
        counts["failed_mails"] = _count(db, Mail.next_try_at.is_(None), is_current(db))
        counts["undeleted_files"] = _count(db, PendingFile.error != "")
    return counts


def _own_submissions(actor: Actor) -> ColumnElement[bool]:
    rounds = select(Round.id).join(Round.track).where(organised_by(actor, Track.challenge_id))
    return Submission.round_id.in_(rounds)


def attention(db: Db, actor: Actor) -> tuple[dict[str, int], list[Task]]:
    """Returns the totals, and all that waits for the actor."""
    counts = totals(db, actor)
    duplicates = _count(db, _own_submissions(actor), Submission.status == "active", IS_DUPLICATE)
    counted = [
        Task("Signed EULAs to review", "/admin/agreements", counts["pending_eulas"]),
        Task(
            "Submissions that equal someone else's", "/admin/submissions?duplicates=1", duplicates
        ),
    ]
    active = User.disabled_at.is_(None), User.deleted_at.is_(None)
    unverified = _count(db, User.verified_at.is_(None), *active)
    if not (actor.is_admin or db.site.settings.smtp_url):
        text = "Newcomers who cannot log in until an administrator confirms their address"
        contact = db.site.settings.contact
        counted.append(Task(text, f"mailto:{contact}" if contact else "", unverified))
    if actor.is_admin:
        counted.append(Task("Addresses not confirmed", "/admin/accounts?unverified=1", unverified))
        counted.append(Task("Mails not sent", "/admin/mail", counts["unsent_mails"]))
        counted.append(Task("Mails that failed for good", "/admin/mail", counts["failed_mails"]))
        text = "Erased files that the store has not deleted"
        counted.append(Task(text, "/admin/files", counts["undeleted_files"]))
    return counts, [task for task in counted if task.count] + [
        Task(task.text, task.path, challenge=challenge.name)
        for challenge in organised_challenges(db, actor)
        for task in open_tasks(db, actor, challenge) + probing_warnings(db, actor, challenge)
    ]


def open_tasks(db: Db, actor: Actor, challenge: Challenge) -> list[Task]:
    """Lists the steps from a new challenge to a final ranking that are still to take."""
    base, phases, tasks = f"/admin/c/{challenge.slug}", phases_of(db, challenge), []
    if get_version(db, challenge).text == STARTER_TEXT.strip():
        tasks.append(Task("Replace the starter EULA with your own", f"{base}/eula"))
    tracks, loaded = tracks_of(db, challenge), set()
    if not tracks:
        tasks.append(Task("Add a track", f"{base}/new-track"))
    for track in tracks:
        test_sets = track_report(db, actor, track).test_sets
        if not test_sets:
            tasks.append(Task(f"Upload the test labels for {track.name}", f"{base}/data"))
        if any(test_set.may_have_tags for test_set in test_sets):
            text = f"The test videos of {track.name} are withheld until their tags are removed"
            tasks.append(Task(text, f"{base}/data"))
        for test_set in test_sets:
            loaded.add(test_set.name)
            for number in [each.number for each in test_set.versions if each.is_waiting]:
                text = f"Label version {number} of {track.name} is not in force"
                tasks.append(Task(text, f"{base}/labels/{test_set.id}/{number}"))
    for phase in phases:
        if loaded and phase.test_set not in loaded:
            tasks.append(Task(f"Upload the test set “{phase.test_set}”", f"{base}/data"))
        if phase.has_closed(db.now) and not phase.has_public_leaderboard:
            tasks.append(Task(f"Publish the leaderboard of “{phase.name}”", f"{base}/phases"))
        if phase.state(db.now) == "closed":
            tasks.append(Task(f"Make the ranking of “{phase.name}” final", f"{base}/phases"))
    if not phases:
        tasks.append(Task("Add a phase with its dates", f"{base}/phases/new"))
    if not challenge.is_published:
        tasks.append(Task("Preview the challenge, then publish it", base))
    return tasks


def probing_warnings(db: Db, actor: Actor, challenge: Challenge) -> list[Task]:
    """Lists the rankings that can be probed. An organiser may accept that, so they are no steps."""
    return [
        Task(_probing_warning(db, round_, attempts), f"/admin/c/{challenge.slug}/phases")
        for round_ in rounds_of(db, actor, challenge.slug)
        if not round_.phase.finalised_at and (attempts := probing_attempts(db, round_))
    ]


def _probing_warning(db: Db, round_: Round, attempts: int) -> str:
    text = f"{round_.track.name} in “{round_.phase.name}” can be probed: an entrant can be scored "
    if round_.private_part_id or attempts > round_.phase.attempts:
        text += f"{attempts} times on the labels that rank, counting earlier phases."
        remedy = "Give it a test set of its own."
    else:
        text += f"{attempts} times on the labels that rank."
        remedy = "Give it a private part."
    return text if is_entered(db, round_) else f"{text} {remedy}"
