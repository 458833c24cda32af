"""Creates a challenge and sets its texts and tracks."""

import re

from sqlalchemy import select

import scorer
from app.audit.log import record
from app.challenges.catalogue import get_track, phases_of, tracks_of
from app.challenges.models import Challenge, Track, TrackKind
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.files import erase
from app.core.site import Db
from app.core.text import Input, Line, OptionalLine, OptionalMarkdown, OptionalParagraph, Slug
from app.datasets.models import TestSet, TrainingSet
from app.datasets.stored import stored_test_sets, stored_training_set
from app.eula.versions import STARTER_TEXT, NewVersion, publish_version


class Texts(Input, frozen=True):
    name: Line
    summary: OptionalLine = ""
    description: OptionalMarkdown = ""


class NewChallenge(Texts, frozen=True):
    slug: Slug
    tracks: tuple[TrackKind, ...] = ()


class TrackRules(Input, frozen=True):
    """As typed into the form: lists with commas or spaces, and masks such as "50: 25, 26"."""

    classes: OptionalParagraph = ""
    masks: OptionalParagraph = ""
    columns: int = 50

    def as_protocol(self, kind: TrackKind) -> scorer.Protocol:
        try:
            if kind == "emotion":
                separator = r"[,;\n]" if re.search(r"[,;\n]", self.classes) else r"\s"
                typed = map(str.strip, re.split(separator, self.classes.lower()))
                return scorer.EmotionProtocol(tuple(filter(None, typed)))
            masks = (_numbers(line) for line in self.masks.splitlines() if line.strip())
            rules = tuple(scorer.Mask(mask[0], mask[1:]) for mask in masks)
            return scorer.AuProtocol(_numbers(self.classes), rules, self.columns)
        except ValueError as error:
            raise Invalid(str(error)) from None


def _numbers(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[\s,;:]*((A[UD] ?)?\d{1,4}([\s,;:]+|$))+", text, re.IGNORECASE):
        raise ValueError(f"“{text}” is not a list of AU numbers, such as 1, 2, 4.")
    return tuple(map(int, re.findall(r"\d+", text)))


def create_challenge(db: Db, actor: Actor, new: NewChallenge, eula: str = "") -> Challenge:
    """It starts unpublished, with FERA 2011's classes."""
    actor.require_organiser()
    if not new.tracks:
        raise Invalid("Choose at least one track.")
    with db.writing():
        if db.scalar(select(Challenge.id).filter_by(slug=new.slug)):
            raise Invalid("Another challenge has this short name.", "slug")
        challenge = db.insert(Challenge(is_published=False, **new.model_dump(exclude={"tracks"})))
        record(db, actor, "challenge.created", new.slug, challenge_id=challenge.id)
        for kind in new.tracks:
            set_track(db, actor, challenge, scorer.default_protocol(kind))
        publish_version(db, actor, challenge, NewVersion(text=eula or STARTER_TEXT))
    return challenge


def edit_texts(db: Db, actor: Actor, challenge: Challenge, texts: Texts) -> None:
    actor.require_organiser()
    with db.writing():
        changed = {field: text for field, text in texts if getattr(challenge, field) != text}
        for field, text in changed.items():
            setattr(challenge, field, text)
        if changed:
            record(db, actor, "challenge.changed", ", ".join(changed), challenge_id=challenge.id)


def set_published(db: Db, actor: Actor, challenge: Challenge, published: bool) -> None:
    actor.require_organiser()
    with db.writing():
        if published and not phases_of(db, challenge):
            raise Conflict("Add a phase first, so that participants see the dates.")
        challenge.is_published = published
        action = "challenge.published" if published else "challenge.unpublished"
        record(db, actor, action, challenge_id=challenge.id)


def set_track(db: Db, actor: Actor, challenge: Challenge, protocol: scorer.Protocol) -> Track:
    """Adds the track, or changes what it scores."""
    actor.require_organiser()
    with db.writing():
        track = next((t for t in tracks_of(db, challenge) if t.kind == protocol.track), None)
        if track and track.protocol == protocol:
            return track
        if stored_test_sets(db, track) or stored_training_set(db, track):
            raise Conflict(
                f"The {protocol.track} track's data was read under its present classes. "
                "Remove the data on the challenge's Data page, then change them."
            )
        track = track or Track(challenge_id=challenge.id, kind=protocol.track)
        track.rules = protocol.to_dict()
        detail = f"{protocol.track}: {', '.join(protocol.classes)}"
        record(db, actor, "track.set", detail, challenge_id=challenge.id)
        return db.insert(track)


def remove_data(db: Db, actor: Actor, challenge: Challenge, kind: TrackKind) -> None:
    actor.require_organiser()
    with db.writing():
        track = get_track(db, challenge, kind)
        if any(kind in phase.entered_tracks for phase in phases_of(db, challenge)):
            raise Conflict("This track has submissions or scored baselines, so its data stays.")
        training = stored_training_set(db, track)
        sets: list[TestSet | TrainingSet | None] = [*stored_test_sets(db, track), training]
        for stored in filter(None, sets):
            archive_id = stored.archive_id
            db.delete(stored)
            erase(db, archive_id)
        record(db, actor, "data.removed", kind, challenge_id=challenge.id)
