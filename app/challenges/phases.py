"""Creating and changing phases."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field

from app.audit.log import record
from app.challenges.catalogue import get_phase, phases_of
from app.challenges.models import MAIN_TEST_SET, Challenge, Feedback, Phase, Ranking, Visibility
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.formats import iso_time, readable_time
from app.core.site import Db
from app.core.text import Input, Line, Slug

_WORKING_DAYS_WITH_TEST_SET = 7
_NEVER = datetime.max.replace(tzinfo=UTC)


time_zones = cache(available_timezones)


def _known_zone(name: str) -> str:
    if name != "UTC" and name not in time_zones():
        raise ValueError("Name a time zone such as UTC or Europe/London.")
    return name


def _plausible(instant: datetime) -> datetime:
    if not 2000 <= instant.year < 2200:
        raise ValueError("Give a year from 2000 to 2199.")
    return instant.replace(microsecond=0)


Instant = Annotated[datetime, AfterValidator(_plausible)]


class PhaseSettings(Input, frozen=True):
    """A time without an offset is a wall-clock time in `time_zone`."""

    slug: Slug
    name: Line
    time_zone: Annotated[str, AfterValidator(_known_zone)] = "UTC"
    opens_at: Instant
    test_release_at: Instant | None = None
    closes_at: Instant | None = None
    attempts: Annotated[int, Field(ge=1, le=1000)] = 2
    ranking: Ranking = "best"
    feedback: Feedback = "rationed"
    leaderboard: Visibility = "default"
    test_set: Slug = MAIN_TEST_SET


def settings_of(phase: Phase) -> PhaseSettings:
    return PhaseSettings.model_validate(phase, from_attributes=True)


def usual_release(opens: datetime, closes: datetime | None, zone: str) -> datetime:
    if not closes:
        return opens
    earlier = (closes.astimezone(ZoneInfo(zone)) - timedelta(days=days) for days in range(1, 15))
    working_days = [day for day in earlier if day.weekday() < 5]
    return max(opens, working_days[_WORKING_DAYS_WITH_TEST_SET - 1].astimezone(UTC))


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
    actor.require_organiser()
    with db.writing():
        phase = get_phase(db, challenge, slug) if slug else Phase(challenge_id=challenge.id)
        values = settings.model_dump() | _instants(phase, settings, db.now)
        # Clearing a deadline changes what "default" means, which must not publish hidden scores.
        is_kept_hidden = phase.entered_tracks and not phase.has_public_leaderboard
        if is_kept_hidden and settings.leaderboard == "default" and not settings.closes_at:
            values["leaderboard"] = "hidden"
        changed = {name: new for name, new in values.items() if getattr(phase, name) != new}
        if phase.finalised_at and changed.keys() - {"leaderboard"}:
            raise Conflict("This phase is final. Only its leaderboard's visibility can change.")
        if phase.entered_tracks and "test_set" in changed:
            raise Invalid("This phase has submissions, so its test set is fixed.", "test_set")
        detail = "; ".join(
            f"{name}: {f'{_shown(getattr(phase, name))} → ' if slug else ''}{_shown(new)}"
            for name, new in changed.items()
        )
        others = [
            p for p in phases_of(db, challenge) if p is not phase and p.slug not in saved_next
        ]
        for name, new in changed.items():
            setattr(phase, name, new)
        _check(phase, others)
        if changed:
            db.add(phase)
            action = "phase.changed" if slug else "phase.added"
            record(db, actor, action, f"{phase.slug}: {detail}", challenge_id=challenge.id)


def show_leaderboard(db: Db, actor: Actor, challenge: Challenge, slug: str, public: bool) -> None:
    actor.require_organiser()
    with db.writing():
        get_phase(db, challenge, slug).leaderboard = "public" if public else "hidden"
        action = "leaderboard.published" if public else "leaderboard.hidden"
        record(db, actor, action, slug, challenge_id=challenge.id)


def delete_phase(db: Db, actor: Actor, challenge: Challenge, slug: str) -> None:
    actor.require_organiser()
    with db.writing():
        phase = get_phase(db, challenge, slug)
        if phase.entered_tracks:
            raise Conflict("This phase has submissions, so it stays on record.")
        db.delete(phase)
        record(db, actor, "phase.deleted", slug, challenge_id=challenge.id)


def wall_clock(instant: datetime | None, zone: str) -> datetime | None:
    return instant.astimezone(ZoneInfo(zone)).replace(tzinfo=None) if instant else None


def _instants(phase: Phase, settings: PhaseSettings, now: datetime) -> dict[str, datetime | None]:
    zone = ZoneInfo(settings.time_zone)

    def resolve(name: str) -> datetime | None:
        typed: datetime | None = getattr(settings, name)
        stored: datetime | None = getattr(phase, name)
        if typed is None or typed.tzinfo:
            return typed and typed.astimezone(UTC)
        # An hour repeats when clocks go back; an untouched field keeps the one it had.
        if typed == wall_clock(stored, settings.time_zone):
            return stored
        instant = typed.replace(tzinfo=zone).astimezone(UTC)
        if wall_clock(instant, settings.time_zone) != typed:
            raise Invalid(f"Clocks in {zone} skip this time. Choose another.", name)
        return instant

    opens, release, closes = map(resolve, ("opens_at", "test_release_at", "closes_at"))
    if opens and not release:
        release = usual_release(opens, closes, settings.time_zone)
        # Moving a deadline must neither take back videos that are out, nor release them unasked.
        if phase.id and phase.test_release_at <= now:
            release = min(release, max(opens, phase.test_release_at))
        elif phase.id and release <= now and opens == phase.opens_at:
            raise Invalid(
                "With these dates, the test videos would be released at once. "
                "Give the time of their release.",
                "test_release_at",
            )
    return {"opens_at": opens, "test_release_at": release, "closes_at": closes}


def _check(phase: Phase, others: list[Phase]) -> None:
    closes = phase.closes_at or _NEVER
    if closes <= phase.opens_at:
        raise Invalid("The deadline must come after the opening.", "closes_at")
    if not phase.opens_at <= phase.test_release_at < closes:
        raise Invalid(
            "Release the test videos between the opening and the deadline, or leave this empty.",
            "test_release_at",
        )
    if phase.feedback == "none" and not phase.closes_at:
        raise Invalid("Without a deadline, participants would never get a score.", "feedback")
    for other in others:
        if other.slug == phase.slug:
            raise Invalid("Another phase has this short name.", "slug")
        overlaps = phase.opens_at < (other.closes_at or _NEVER) and other.opens_at < closes
        if overlaps and other.test_set == phase.test_set:
            start = readable_time(other.opens_at, phase.time_zone)
            end = readable_time(other.closes_at, phase.time_zone) if other.closes_at else "no end"
            raise Invalid(
                f"This overlaps “{other.name}” ({start} to {end}), which uses the same test set. "
                "Close one before the other opens, or give it its own test set."
            )


def _shown(value: object) -> str:
    return iso_time(value) if isinstance(value, datetime) else str(value or "none")
