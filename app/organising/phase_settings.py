"""A phase's settings as they are typed, and the checks on its dates."""

from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, Field

from app.core.errors import Invalid
from app.core.formats import readable_time
from app.core.tables import Json
from app.core.text import Input, Line, Slug
from app.models.challenges import MAIN_TEST_SET, Feedback, PartSetting, Phase, Ranking, Visibility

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
    attempts_per_day: Annotated[int, Field(ge=1, le=1000)] | None = None
    team_size: Annotated[int, Field(ge=1, le=1000)] | None = None
    ranking: Ranking = "best"
    feedback: Feedback = "rationed"
    leaderboard: Visibility = "default"
    test_set: Slug = MAIN_TEST_SET
    needs_description: bool = False
    needs_code: bool = False
    needs_paper: bool = False
    private_part: PartSetting = "default"


def settings_of(phase: Phase) -> PhaseSettings:
    return PhaseSettings.model_validate(phase, from_attributes=True)


def usual_release(opens: datetime, closes: datetime | None, zone: str) -> datetime:
    if not closes:
        return opens
    earlier = (closes.astimezone(ZoneInfo(zone)) - timedelta(days=days) for days in range(1, 15))
    working_days = [day for day in earlier if day.weekday() < 5]
    return max(opens, working_days[_WORKING_DAYS_WITH_TEST_SET - 1].astimezone(UTC))


def wall_clock(instant: datetime | None, zone: str) -> datetime | None:
    return instant.astimezone(ZoneInfo(zone)).replace(tzinfo=None) if instant else None


def resolve_times(
    phase: Phase, settings: PhaseSettings, now: datetime
) -> dict[str, datetime | None]:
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


def check_phase(phase: Phase, others: list[Phase]) -> None:
    closes = phase.closes_at or _NEVER
    if closes <= phase.opens_at:
        raise Invalid("The deadline must come after the opening.", "closes_at")
    if not phase.opens_at <= phase.test_release_at < closes:
        raise Invalid(
            "Release the test videos between the opening and the deadline, or leave this blank.",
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


def form_values(phase: Phase) -> Json:
    """Returns the values of the phase's form. Times are in the phase's own zone."""
    values: Json = dict(settings_of(phase))
    # Left blank, the release goes on following the other two times.
    if phase.test_release_at == usual_release(phase.opens_at, phase.closes_at, phase.time_zone):
        values["test_release_at"] = None
    for name in ("opens_at", "test_release_at", "closes_at"):
        if local := wall_clock(values[name], phase.time_zone):
            # As browsers send it, which leave out zero seconds.
            values[name] = local.isoformat(timespec="seconds" if local.second else "minutes")
    return values
