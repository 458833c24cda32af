"""Adds tracks and changes their rules."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator

import scorer
from app.audit.log import record
from app.challenges.lookup import tracks_of
from app.challenges.rounds import update_rounds
from app.challenges.stored_sets import has_data
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.site import Db
from app.core.text import Slug, one_line
from app.models.challenges import Challenge, Track

MOST_TRACKS = 50
# They change no score, but a stored manifest has its own copy of them.
_FILE_KEYS = ("id_columns", "label_column", "file_columns")
_OTHER_FOLDERS = ("extras", "media", "train", "val", "test")


def _free_for_a_track(slug: str) -> str:
    if slug in _OTHER_FOLDERS:
        raise ValueError(f"A data set's folder {slug} has another meaning. Choose another name.")
    return slug


TrackSlug = Annotated[Slug, AfterValidator(_free_for_a_track)]


def add_track(db: Db, actor: Actor, challenge: Challenge, slug: str, rules: scorer.Rules) -> Track:
    actor.require_organiser(challenge.id)
    with db.writing():
        if any(track.slug == slug for track in tracks_of(db, challenge)):
            raise Invalid("Another track has this short name.", "short_name")
        return set_track(db, actor, challenge, slug, rules)


def set_track(db: Db, actor: Actor, challenge: Challenge, slug: str, rules: scorer.Rules) -> Track:
    """Adds the track or changes its rules. Its name is their title."""
    actor.require_organiser(challenge.id)
    rules = replace(rules, title=one_line(rules.title)[:200] or slug)
    with db.writing():
        tracks = {track.slug: track for track in tracks_of(db, challenge)}
        track = tracks.get(slug)
        if track and track.rules.to_dict() == rules.to_dict():
            return track
        if not track and len(tracks) >= MOST_TRACKS:
            raise Conflict(f"A challenge can have {MOST_TRACKS} tracks.")
        require_changeable(db, track, rules)
        last = max((each.position for each in tracks.values()), default=0)
        track = track or Track(challenge_id=challenge.id, slug=slug, position=last + 1)
        track.name, track.stored_rules = rules.title, rules.to_dict()
        detail = f"{slug}: {rules.metric} of {scorer.listed(rules.classes, 20)}"
        record(db, actor, "track.set", detail, challenge_id=challenge.id)
        db.insert(track)
        update_rounds(db, challenge)
        return track


def order_tracks(db: Db, challenge: Challenge, slugs: Sequence[str]) -> None:
    """Puts the named tracks in this order. The others keep their places."""
    tracks = {track.slug: track for track in tracks_of(db, challenge)}
    ordered = (tracks[slug] for slug in slugs if slug in tracks)
    for position, (slug, track) in enumerate(tracks.items(), 1):
        (next(ordered) if slug in slugs else track).position = position


def _file_keys(rules: scorer.Rules | None) -> list[object]:
    return [getattr(rules, key, None) for key in _FILE_KEYS]


def require_changeable(db: Db, track: Track | None, rules: scorer.Rules) -> None:
    """Refuses to change how a track reads and scores while it holds data. Its texts may change."""
    if not track or not has_data(db, track):
        return
    stored, new, preset = map(_file_keys, (track.rules, rules, scorer.presets().get(rules.track)))
    # A preset may have learned to read its own files since the track was made from it.
    is_read_alike = new == stored or (new == preset and not any(stored))
    if track.rules != rules or not is_read_alike:
        raise Conflict(
            f"The {track.slug} track's data was read under its present rules. "
            "Remove the data on the challenge's Data page, then change them."
        )
