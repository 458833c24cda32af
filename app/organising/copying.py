"""Starts a new challenge from an earlier one's settings."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from app.challenges.lookup import phases_of, tracks_of
from app.core.actor import Actor
from app.core.site import Db
from app.core.text import Input, Line, Slug
from app.eula.versions import get_version
from app.models.challenges import Challenge, Phase
from app.organising.editing import NewChallenge, create_challenge, texts_of
from app.organising.phase_settings import PhaseSettings, settings_of
from app.organising.phases import save_phase
from app.organising.posts import PostText, add_post, posts_of
from app.organising.tracks import set_track

_WEEKS_PER_YEAR = 365.25 / 7


class Copy(Input, frozen=True):
    slug: Slug
    name: Line


def copy_challenge(db: Db, actor: Actor, earlier: Challenge, copy: Copy) -> Challenge:
    """Copies texts, EULA, tracks, pages and phases, with the dates moved on by whole years.

    Data, people and results are not copied, and the new challenge is not published.
    """
    actor.require_admin()
    with db.writing():
        new = NewChallenge.model_validate(texts_of(earlier) | copy.model_dump())
        challenge = create_challenge(db, actor, new, get_version(db, earlier).text)
        for track in tracks_of(db, earlier):
            set_track(db, actor, challenge, track.slug, track.rules)
        for page in posts_of(db, earlier, "page"):
            add_post(db, actor, challenge, "page", PostText(title=page.title, body=page.body))
        phases = phases_of(db, earlier)
        for phase in phases:
            save_phase(db, actor, challenge, _moved(phase, _to_next_edition(phases, db.now)))
    return challenge


def _to_next_edition(phases: Sequence[Phase], now: datetime) -> timedelta:
    """Gives the fewest years, at least one, after which a deadline still lies ahead."""
    last = max((phase.closes_at for phase in phases if phase.closes_at), default=None)
    # A benchmark has no deadline to miss, so it may have opened earlier in the year.
    last = last or phases[0].opens_at + _years(1)
    years = 1
    while last + _years(years) <= now:
        years += 1
    return _years(years)


def _years(count: int) -> timedelta:
    """Whole weeks keep each date on its weekday, and so the working days between two dates."""
    return timedelta(weeks=round(count * _WEEKS_PER_YEAR))


def _moved(phase: Phase, by: timedelta) -> PhaseSettings:
    """Moves a phase's times. They keep their time of day, whatever the clocks do meanwhile."""
    zone = ZoneInfo(phase.time_zone)
    times = {
        name: (instant.astimezone(zone) + by).astimezone(UTC)
        for name in ("opens_at", "test_release_at", "closes_at")
        if (instant := getattr(phase, name))
    }
    # A leaderboard that was published after last year's deadline must not be public before this.
    is_published = phase.is_published_afterwards and phase.leaderboard == "public"
    leaderboard = "default" if is_published else phase.leaderboard
    # Whether a ranking can do without a private part depends on the new test set.
    private_part = "on" if phase.private_part == "on" else "default"
    changes = {"leaderboard": leaderboard, "private_part": private_part}
    return settings_of(phase).model_copy(update=times | changes)
