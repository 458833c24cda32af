"""challenge.toml: the same settings as the organiser's forms."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import (
    Field,
    JsonValue,
    ModelWrapValidatorHandler,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from app.core.tables import Json
from app.core.text import Line, OptionalMarkdown, Slug, explained
from app.datasets.extras import NewLink
from app.models.challenges import Challenge
from app.organising.editing import Texts
from app.organising.phase_settings import PhaseSettings
from app.organising.posts import PostText
from app.organising.tracks import MOST_TRACKS, TrackSlug
from scorer.datasets.challenge import read_challenge


class _Phase(PhaseSettings, frozen=True, extra="forbid"):
    @field_validator("closes_at", mode="before")
    @classmethod
    def _has_a_time_of_day(cls, deadline: object) -> object:
        # A bare date would close the phase as that day begins.
        if ":" not in str(deadline):
            raise ValueError("Give the time of day too, as in 2030-05-31T23:59:59.")
        return deadline


class _Link(NewLink, frozen=True, extra="forbid"):
    pass


class ChallengeFile(Texts, frozen=True, extra="forbid"):
    """Unknown keys are refused, since a misspelt deadline would otherwise mean none."""

    slug: Slug = "fera2011"
    name: Line = "FERA 2011"
    eula: OptionalMarkdown = ""
    au: dict[str, JsonValue] | None = None
    emotion: dict[str, JsonValue] | None = None
    tracks: dict[TrackSlug, dict[str, JsonValue]] = Field(default={}, max_length=MOST_TRACKS)
    phases: Annotated[tuple[_Phase, ...], Field(max_length=50)] = ()
    pages: tuple[PostText, ...] = ()
    links: tuple[_Link, ...] = ()
    _track_order: list[str] = PrivateAttr(default_factory=list)

    @model_validator(mode="wrap")
    @classmethod
    def _note_track_order(cls, tables: Json, validate: ModelWrapValidatorHandler[Self]) -> Self:
        file = validate(tables)
        for key in tables:
            if key == "tracks":
                file._track_order.extend(file.tracks)
            elif key in ("au", "emotion"):
                file._track_order.append(key)
        return file

    @property
    def track_order(self) -> list[str]:
        """Lists the tracks as the file does, with those of [au] and [emotion]."""
        return self._track_order

    @property
    def track_tables(self) -> Json:
        """Gives the part of the file that holds the tracks' rules."""
        return {"tracks": self.tracks, "au": self.au, "emotion": self.emotion}


def last_imported(challenge: Challenge | None) -> ChallengeFile:
    return ChallengeFile.model_validate((challenge and challenge.imported) or {})


def read_challenge_file(folder: Path) -> ChallengeFile:
    try:
        return ChallengeFile.model_validate(read_challenge(folder))
    except ValidationError as error:
        raise explained(error, "challenge.toml, ") from None
