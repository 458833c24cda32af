"""Adds tracks and changes their rules."""

import re

import scorer
from app.audit.log import record
from app.catalogue.challenges import tracks_of
from app.challenges.models import TRACK_TITLES, Challenge, Track
from app.challenges.rounds import update_rounds
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.site import Db
from app.core.text import Input, OptionalParagraph
from app.datasets.stored import stored_test_sets, stored_training_set


class TrackRules(Input, frozen=True):
    """As typed into the form: lists with commas or spaces, and masks such as "50: 25, 26"."""

    classes: OptionalParagraph = ""
    masks: OptionalParagraph = ""
    columns: int = 50

    def as_protocol(self, kind: str) -> scorer.Protocol:
        try:
            if kind == "emotion":
                separator = r"[,;\n]" if re.search(r"[,;\n]", self.classes) else r"\s"
                typed = map(str.strip, re.split(separator, self.classes.lower()))
                return scorer.EmotionProtocol(tuple(filter(None, typed)))  # type: ignore[no-any-return]
            masks = (_numbers(line) for line in self.masks.splitlines() if line.strip())
            rules = tuple(scorer.Mask(mask[0], mask[1:]) for mask in masks)
            return scorer.AuProtocol(_numbers(self.classes), rules, self.columns)  # type: ignore[no-any-return]
        except ValueError as error:
            raise Invalid(str(error)) from None


def _numbers(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[\s,;:]*((A[UD] ?)?\d{1,4}([\s,;:]+|$))+", text, re.IGNORECASE):
        raise ValueError(f"“{text}” is not a list of AU numbers, such as 1, 2, 4.")
    return tuple(map(int, re.findall(r"\d+", text)))


def set_track(db: Db, actor: Actor, challenge: Challenge, protocol: scorer.Protocol) -> Track:
    """Adds the track, or changes what it scores."""
    actor.require_organiser(challenge.id)
    with db.writing():
        track = next((t for t in tracks_of(db, challenge) if t.slug == protocol.track), None)
        if track and track.protocol == protocol:
            return track
        if stored_test_sets(db, track) or stored_training_set(db, track):
            raise Conflict(
                f"The {protocol.track} track's data was read under its present classes. "
                "Remove the data on the challenge's Data page, then change them."
            )
        track = track or Track(
            challenge_id=challenge.id, slug=protocol.track, name=TRACK_TITLES[protocol.track]
        )
        track.rules = protocol.to_dict()
        detail = f"{protocol.track}: {', '.join(protocol.classes)}"
        record(db, actor, "track.set", detail, challenge_id=challenge.id)
        db.insert(track)
        update_rounds(db, challenge)
        return track
