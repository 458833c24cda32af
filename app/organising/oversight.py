"""What needs an organiser's attention, and the searchable audit log."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import aliased

from app.accounts.models import User
from app.audit.log import AuditEvent
from app.challenges.catalogue import list_challenges, phases_of, tracks_of
from app.challenges.models import Challenge
from app.core.actor import Actor
from app.core.formats import csv_table
from app.core.paging import Page, matching, page_of_query
from app.core.site import Db
from app.eula.models import Agreement
from app.eula.versions import STARTER_TEXT, get_version
from app.evaluation.reports import track_report
from app.mail.outbox import Mail
from app.submissions.listing import IS_DUPLICATE
from app.submissions.models import Submission


@dataclass(frozen=True)
class Task:
    text: str
    path: str
    count: int | None = None
    challenge: str = ""


def _count(db: Db, *conditions: ColumnElement[bool]) -> int:
    return db.scalar(select(func.count()).where(*conditions)) or 0


def totals(db: Db) -> dict[str, int]:
    return {
        "accounts": _count(db, User.deleted_at.is_(None)),
        "approved_eulas": _count(db, Agreement.state == "approved"),
        "pending_eulas": _count(db, Agreement.state == "pending"),
        "submissions": _count(db, ~Submission.is_reference),
        "unsent_mails": _count(db, Mail.id > 0),
    }


def attention(db: Db, actor: Actor) -> tuple[dict[str, int], list[Task]]:
    actor.require_organiser()
    counts = totals(db)
    unverified = User.verified_at.is_(None), User.disabled_at.is_(None), User.deleted_at.is_(None)
    duplicates = _count(db, Submission.status == "active", IS_DUPLICATE)
    counted = [
        Task("Signed EULAs to review", "/admin/agreements", counts["pending_eulas"]),
        Task("Addresses not confirmed", "/admin/accounts?unverified=1", _count(db, *unverified)),
        Task("Mails not sent", "/admin/mail", counts["unsent_mails"]),
        Task(
            "Submissions that equal someone else's", "/admin/submissions?duplicates=1", duplicates
        ),
    ]
    return counts, [task for task in counted if task.count] + [
        Task(task.text, task.path, challenge=challenge.name)
        for challenge in list_challenges(db, actor)
        for task in open_tasks(db, actor, challenge)
    ]


def open_tasks(db: Db, actor: Actor, challenge: Challenge) -> list[Task]:
    """The steps from a new challenge to a final ranking that are still to take."""
    base, phases, tasks = f"/admin/c/{challenge.slug}", phases_of(db, challenge), []
    if get_version(db, challenge).text == STARTER_TEXT.strip():
        tasks.append(Task("Replace the starter EULA with your own", f"{base}/eula"))
    loaded = set()
    for track in tracks_of(db, challenge):
        test_sets = track_report(db, actor, track).test_sets
        if not test_sets:
            tasks.append(Task(f"Upload the test labels for {track.title}", f"{base}/data"))
        for test_set in test_sets:
            loaded.add(test_set.name)
            for number in [each.number for each in test_set.versions if each.is_waiting]:
                text = f"Label version {number} of {track.title} is not in force"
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


def _events(actor: Actor, search: str) -> Select[*tuple[Any, ...]]:
    actor.require_organiser()
    by, about = aliased(User), aliased(User)
    searched = (AuditEvent.action, AuditEvent.detail, Challenge.slug, by.email, about.email)
    return (
        select(
            AuditEvent.at,
            func.coalesce(by.email, "command line").label("by"),
            AuditEvent.action,
            about.email.label("about"),
            Challenge.slug.label("challenge"),
            AuditEvent.detail,
        )
        .outerjoin(by, by.id == AuditEvent.actor_id)
        .outerjoin(about, about.id == AuditEvent.user_id)
        .outerjoin(Challenge, Challenge.id == AuditEvent.challenge_id)
        .where(matching(search, *searched))
        .order_by(AuditEvent.id.desc())
    )


def search_audit(db: Db, actor: Actor, search: str, page: int) -> Page:
    return page_of_query(db, _events(actor, search), page)


def export_audit(db: Db, actor: Actor, search: str) -> bytes:
    rows = db.execute(_events(actor, search))
    return csv_table(list(rows.keys()), rows)
