"""Creates a challenge and sets its texts."""

from typing import Annotated

from pydantic import AfterValidator, ValidatorFunctionWrapHandler, WrapValidator
from sqlalchemy import select

import scorer
from app.audit.log import record
from app.challenges.lookup import phases_of, tracks_of
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.site import Db
from app.core.text import (
    Email,
    Input,
    Line,
    OptionalLine,
    OptionalMarkdown,
    OptionalParagraph,
    Slug,
)
from app.eula.versions import STARTER_TEXT, NewVersion, publish_version
from app.models.challenges import Challenge
from app.organising.tracks import set_track


def _known_preset(name: str) -> str:
    if name not in scorer.presets():
        raise ValueError("Choose among the presets that are listed.")
    return name


def _unless_blank(text: object, check: ValidatorFunctionWrapHandler) -> object:
    return check(text) if str(text).strip() else ""


class Texts(Input, frozen=True):
    name: Line
    summary: OptionalLine = ""
    description: OptionalMarkdown = ""
    contact: Annotated[Email, WrapValidator(_unless_blank)] = ""
    bibtex: OptionalParagraph = ""


class NewChallenge(Texts, frozen=True):
    slug: Slug
    tracks: tuple[Annotated[str, AfterValidator(_known_preset)], ...] = ()


def create_challenge(db: Db, actor: Actor, new: NewChallenge, eula: str = "") -> Challenge:
    """Creates it unpublished, with a track for each of the chosen presets."""
    actor.require_admin()
    with db.writing():
        if db.scalar(select(Challenge.id).filter_by(slug=new.slug)):
            raise Invalid("Another challenge has this short name.", "slug")
        challenge = db.insert(Challenge(is_published=False, **new.model_dump(exclude={"tracks"})))
        record(db, actor, "challenge.created", new.slug, challenge_id=challenge.id)
        for name in new.tracks:
            set_track(db, actor, challenge, name, scorer.preset(name))
        publish_version(db, actor, challenge, NewVersion(text=eula or STARTER_TEXT))
    return challenge


def texts_of(challenge: Challenge) -> dict[str, str]:
    return {key: getattr(challenge, key) for key in Texts.model_fields}


def edit_texts(db: Db, actor: Actor, challenge: Challenge, texts: Texts) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        changed = {field: text for field, text in texts if getattr(challenge, field) != text}
        for field, text in changed.items():
            setattr(challenge, field, text)
        if changed:
            record(db, actor, "challenge.changed", ", ".join(changed), challenge_id=challenge.id)


def set_published(db: Db, actor: Actor, challenge: Challenge, published: bool) -> None:
    actor.require_organiser(challenge.id)
    with db.writing():
        if published and not tracks_of(db, challenge):
            raise Conflict("Add a track first, so that participants see the task.")
        if published and not phases_of(db, challenge):
            raise Conflict("Add a phase first, so that participants see the dates.")
        challenge.is_published = published
        action = "challenge.published" if published else "challenge.unpublished"
        record(db, actor, action, challenge_id=challenge.id)
