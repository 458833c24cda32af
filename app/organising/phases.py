"""Adds, changes, closes and deletes phases."""

import time
from collections.abc import Collection
from datetime import datetime, timedelta

from sqlalchemy import exists, func, select

from app.audit.log import record
from app.challenges.lookup import get_phase, phases_of
from app.challenges.rounds import has_submissions, rounds_of
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.formats import iso_time, readable_time
from app.core.site import Db
from app.models.challenges import Challenge, PartSetting, Phase, Round
from app.models.submissions import Grant, Submission
from app.organising.parts import is_entered, settle_rounds
from app.organising.phase_settings import PhaseSettings, check_phase, resolve_times, settings_of
from app.submissions.choices import update_choices
from app.teams.teams import pool_reopened


def save_phase(
    db: Db,
    actor: Actor,
    challenge: Challenge,
    settings: PhaseSettings,
    slug: str | None = None,
    saved_next: Collection[str] = (),
) -> None:
    """Changes the phase called `slug`, or adds one.

    Phases in `saved_next` are about to move in the same transaction, and are checked then.
    """
    actor.require_organiser(challenge.id)
    with db.writing():
        phase = get_phase(db, challenge, slug) if slug else Phase(challenge_id=challenge.id)
        is_used = has_submissions(db, Round.phase_id == phase.id)
        was_closed, was_public = phase.has_closed(db.now), phase.has_public_leaderboard
        values = settings.model_dump() | resolve_times(phase, settings, db.now)
        # Clearing a deadline changes what "default" means, which must not publish hidden scores.
        is_kept_hidden = is_used and not phase.has_public_leaderboard
        if is_kept_hidden and settings.leaderboard == "default" and not settings.closes_at:
            values["leaderboard"] = "hidden"
        changed = {name: new for name, new in values.items() if getattr(phase, name) != new}
        if phase.finalised_at and changed.keys() - {"leaderboard"}:
            raise Conflict("This phase is final. Only its leaderboard's visibility can change.")
        if is_used and "test_set" in changed:
            raise Invalid("This phase has submissions, so its test set is fixed.", "test_set")
        rounds = [each for each in rounds_of(db, actor, challenge.slug) if each.phase is phase]
        if "private_part" in changed:
            _require_same_parts(db, rounds, settings.private_part)
        detail = "; ".join(_described(phase, name, new) for name, new in changed.items())
        others = [
            p for p in phases_of(db, challenge) if p is not phase and p.slug not in saved_next
        ]
        for name, new in changed.items():
            setattr(phase, name, new)
        check_phase(phase, others)
        _note_publication(phase, was_public, db.now)
        if "closes_at" in changed:
            _require_nothing_late(db, phase)
        is_reopened = was_closed and not phase.has_closed(db.now)
        if is_reopened or changed.keys() & {"feedback", "leaderboard"}:
            _require_consistent_feedback(phase, db.now)
        if changed:
            db.insert(phase)
            settle_rounds(db, challenge)
            action = "phase.changed" if slug else "phase.added"
            record(db, actor, action, f"{phase.slug}: {detail}", challenge_id=challenge.id)
        if is_reopened:
            pool_reopened(db, actor, challenge)
        for round_ in rounds:
            update_choices(db, round_)


def show_leaderboard(db: Db, actor: Actor, challenge: Challenge, slug: str, public: bool) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        phase = get_phase(db, challenge, slug)
        was_public = phase.has_public_leaderboard
        phase.leaderboard = "public" if public else "hidden"
        _note_publication(phase, was_public, db.now)
        _require_consistent_feedback(phase, db.now)
        action = "leaderboard.published" if public else "leaderboard.hidden"
        record(db, actor, action, slug, challenge_id=challenge.id)


def delete_phase(db: Db, actor: Actor, challenge: Challenge, slug: str) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        phase = get_phase(db, challenge, slug)
        if has_submissions(db, Round.phase_id == phase.id):
            raise Conflict("This phase has submissions, so it stays on record.")
        db.delete(phase)
        db.flush()
        settle_rounds(db, challenge)
        record(db, actor, "phase.deleted", slug, challenge_id=challenge.id)


def close_now(db: Db, actor: Actor, challenge: Challenge, slug: str) -> None:
    actor.require_organiser(challenge.id)
    # Rounding down to a whole second at once would shut out an upload that has just arrived.
    time.sleep(-db.now.microsecond % 10**6 / 10**6)
    with db.writing():
        phase = get_phase(db, challenge, slug)
        if phase.state(db.now) != "open":
            raise Conflict("This phase is not open.")
        latest = max(filter(None, (phase.test_release_at, _last_received(db, phase))))
        # Deadlines are whole seconds, and this one must not fall before a submission.
        deadline = max(db.now, latest + timedelta(seconds=1)).replace(microsecond=0)
        # A deadline would hide a leaderboard that is public by default.
        leaderboard = "public" if phase.has_public_leaderboard else phase.leaderboard
        changes = {"closes_at": deadline, "leaderboard": leaderboard}
        closed = settings_of(phase).model_copy(update=changes)
        save_phase(db, actor, challenge, closed, slug)


def _note_publication(phase: Phase, was_public: bool, now: datetime) -> None:
    if phase.has_public_leaderboard and not was_public:
        phase.is_published_afterwards = phase.has_closed(now)


def _require_same_parts(db: Db, rounds: list[Round], setting: PartSetting) -> None:
    """Refuses a setting that the rounds with attempts could not follow."""
    for round_ in rounds:
        if setting == ("off" if round_.private_part_id else "on") and is_entered(db, round_):
            raise Invalid(
                f"This phase has submissions, so {round_.track.name} stays "
                f"{'with' if round_.private_part_id else 'without'} a private part.",
                "private_part",
            )


def _require_consistent_feedback(phase: Phase, now: datetime) -> None:
    if phase.feedback == "none" and phase.has_public_leaderboard and not phase.has_closed(now):
        raise Invalid(
            "A public leaderboard shows scores, which the feedback “Nothing” withholds until the "
            "deadline. Keep the leaderboard hidden until then, or choose other feedback.",
            "leaderboard",
        )


def _require_nothing_late(db: Db, phase: Phase) -> None:
    last = _last_received(db, phase)
    if last and phase.closes_at and last >= phase.closes_at:
        raise Invalid(
            f"A submission arrived after this time, on {readable_time(last, phase.time_zone)}. "
            "Choose a later deadline, or first disqualify what came too late.",
            "closes_at",
        )


def _last_received(db: Db, phase: Phase) -> datetime | None:
    counting = (
        select(func.max(Submission.received_at))
        .join(Round)
        .where(
            Round.phase_id == phase.id,
            Submission.status != "disqualified",
            ~Submission.is_reference,
            # An extension lets it be late.
            ~exists().where(Grant.submission_id == Submission.id, Grant.ends_at.is_not(None)),
        )
    )
    return db.scalar(counting)


def _described(phase: Phase, name: str, new: object) -> str:
    if not phase.id:
        return f"{name}: {_shown(new)}"
    return f"{name}: {_shown(getattr(phase, name))} → {_shown(new)}"


def _shown(value: object) -> str:
    return iso_time(value) if isinstance(value, datetime) else str(value or "none")
