"""The consequences of changing a phase. More time harms nobody."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from sqlalchemy import select

from app.consent.snapshots import Snapshot
from app.core.formats import readable_time
from app.core.site import Db
from app.labels.exposure import probing_attempts
from app.leaderboard.completeness import completeness_of
from app.leaderboard.ranking import build_board
from app.models.challenges import CHOICES, Phase, Round
from app.papers.requirements import REQUIREMENTS, in_words, required_by
from app.submissions.grants import live_extensions
from scorer import listed

_LIMITS = {
    "attempts": "the attempts",
    "attempts_per_day": "the attempts per day",
    "team_size": "the team size",
}
_TIMES = ("opens_at", "test_release_at", "closes_at")
_HARMLESS = ("name", "time_zone", "is_published_afterwards")
# Any other column is listed whenever it changes, so that a new setting cannot be forgotten.
_JUDGED_SINGLY = {*_LIMITS, *_TIMES, *_HARMLESS, *REQUIREMENTS, "leaderboard", "finalised_at"}
_MOST_NAMED = 50
# FERA 2011 itself scores an entrant twice in its challenge, and twice more in its benchmark.
_CHALLENGE_AND_BENCHMARK = 2 * CHOICES
_TITLES = {"slug": "short name"}
# Closing a phase by hand sets its deadline to the next whole second.
_AT_ONCE = timedelta(seconds=1)


def finalisations(db: Db, before: Snapshot, after: Snapshot) -> Iterator[str]:
    for id_, old in before.phases.items():
        if id_ in after.phases and after.phases[id_].finalised_at and not old.finalised_at:
            yield (
                f"Make the ranking of “{old.name}” final. No label fix, withdrawal or "
                "disqualification changes it afterwards."
            )
            if count := live_extensions(db, old):
                yield f"End the extensions that are still running and unused: {count}."
            yield from _incomplete_entries(db, old)


def _incomplete_entries(db: Db, phase: Phase) -> Iterator[str]:
    rounds = db.scalars(select(Round).filter_by(phase_id=phase.id).order_by(Round.id)).all()
    for round_ in rounds if required_by(phase) else ():
        board = build_board(db, round_, round_.label_version, "organiser", round_.parts[-1])
        lacking: dict[str, list[str]] = {}
        for each in completeness_of(db, round_, board):
            if each.missing:
                lacking.setdefault(in_words(each.missing), []).append(each.entry.name)
        for missing, names in lacking.items():
            yield f"Rank in {round_.track.name} without {missing}: {listed(names, _MOST_NAMED)}."


def probing(db: Db, before: Snapshot, after: Snapshot) -> Iterator[str]:
    """Lists the rounds that are new, get more attempts or lose their parts, and can be probed."""
    for id_, new in after.phases.items():
        old = before.phases.get(id_)
        if old and new.attempts <= old.attempts and new.private_part == old.private_part:
            continue
        for round_ in db.scalars(select(Round).filter_by(phase_id=id_).order_by(Round.id)).all():
            attempts = probing_attempts(db, round_)
            if attempts and new.attempts > CHOICES and not round_.private_part_id:
                yield (
                    f"Rank {round_.track.name} in “{new.name}” without a private part. With "
                    f"{new.attempts} attempts, an entrant can climb by probing the labels."
                )
            elif attempts > _CHALLENGE_AND_BENCHMARK:
                yield (
                    f"Rank {round_.track.name} in “{new.name}” on labels that other phases use "
                    f"too. With {attempts} attempts in all, an entrant can climb by probing them. "
                    "Only a test set of its own prevents that."
                )


def phase_changes(db: Db, before: Snapshot, after: Snapshot, now: datetime) -> Iterator[str]:
    for id_, old in before.phases.items():
        new = after.phases.get(id_, old)
        yield from _later_start(old, new, now)
        yield from _other_end(old, new, now)
        if old.has_closed(now) and not new.has_closed(now) and _has_parts(db, new):
            yield (
                "Let entrants choose again for the private part, although they have seen the "
                "private scores of their present choices."
            )
        if not new.has_closed(now):
            yield from _lower_limits(old, new)
        if added := [title for title in required_by(new) if title not in required_by(old)]:
            yield f"Require {in_words(added)} of each entry in “{old.name}”."
        yield from _other_settings(old, new)
        if old.test_release_at <= now and new.has_public_leaderboard != old.has_public_leaderboard:
            yield _leaderboard_change(new)


def _has_parts(db: Db, phase: Phase) -> bool:
    return any(db.scalars(select(Round.private_part_id).filter_by(phase_id=phase.id)).all())


def _later_start(old: Phase, new: Phase, now: datetime) -> Iterator[str]:
    if new.test_release_at > max(now, old.test_release_at):
        when = readable_time(new.test_release_at, new.time_zone)
        if old.state(now) == "open":
            yield f"Stop “{old.name}”, which is running. Nobody can submit until {when}."
        else:
            yield f"Put off the test release of “{old.name}” to {when}."
    if new.opens_at > max(now, old.opens_at):
        when = readable_time(new.opens_at, new.time_zone)
        yield f"Put off the opening of “{old.name}” to {when}."


def _other_end(old: Phase, new: Phase, now: datetime) -> Iterator[str]:
    if old.has_closed(now):
        if not new.has_closed(now):
            yield f"Reopen “{old.name}”, so that its ranking can change again."
    elif new.closes_at and (not old.closes_at or new.closes_at < old.closes_at):
        if new.closes_at <= now + _AT_ONCE:
            yield f"Close “{old.name}” at once. Submissions stop."
        else:
            when = readable_time(new.closes_at, new.time_zone)
            yield f"Bring the deadline of “{old.name}” forward to {when}."


def _lower_limits(old: Phase, new: Phase) -> Iterator[str]:
    for key, title in _LIMITS.items():
        was, limit = getattr(old, key), getattr(new, key)
        if limit and (not was or limit < was):
            yield f"Lower {title} in “{old.name}” from {was or 'no limit'} to {limit}."


def _other_settings(old: Phase, new: Phase) -> Iterator[str]:
    for key in [column.key for column in Phase.__table__.columns]:
        was, value = getattr(old, key), getattr(new, key)
        if key not in _JUDGED_SINGLY and value != was:
            title = _TITLES.get(key, key.replace("_", " "))
            yield f"Change the {title} of “{old.name}” from “{was}” to “{value}”."


def _leaderboard_change(phase: Phase) -> str:
    if phase.has_public_leaderboard:
        return (
            f"Publish the leaderboard of “{phase.name}”. Anyone can then see every entry's name, "
            "rank and scores."
        )
    return f"Hide the leaderboard of “{phase.name}”."
