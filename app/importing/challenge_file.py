"""challenge.toml: the same settings as the organiser's forms."""

import tomllib
from pathlib import Path
from typing import Annotated

import webencodings
from pydantic import Field, JsonValue, StrictInt, ValidationError, field_validator

import scorer
from app.core.errors import Invalid
from app.core.tables import Json
from app.core.text import Input, Line, OptionalMarkdown, Slug, explained
from app.datasets.extras import NewLink
from app.importing.layout import CHALLENGE_FILE
from app.models.challenges import Challenge
from app.organising.editing import Texts
from app.organising.phase_settings import PhaseSettings
from app.organising.posts import PostText
from app.organising.tracks import MOST_TRACKS, TrackSlug


class _Mask(Input, frozen=True, extra="forbid"):
    when: StrictInt
    drops: tuple[StrictInt, ...]


class _AuTrack(Input, frozen=True, extra="forbid"):
    aus: tuple[StrictInt, ...]
    masks: tuple[_Mask, ...] = ()
    columns: StrictInt = 50


class _EmotionTrack(Input, frozen=True, extra="forbid"):
    emotions: tuple[str, ...]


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
    au: _AuTrack | None = None
    emotion: _EmotionTrack | None = None
    tracks: dict[TrackSlug, dict[str, JsonValue]] = Field(default={}, max_length=MOST_TRACKS)
    phases: Annotated[tuple[_Phase, ...], Field(max_length=50)] = ()
    pages: tuple[PostText, ...] = ()
    links: tuple[_Link, ...] = ()

    def table_of(self, track: str) -> Json | None:
        """Gives a track's keys, from [tracks.NAME] or from FERA's own [au] and [emotion]."""
        short = {"au": self.au, "emotion": self.emotion}.get(track)
        if short and track in self.tracks:
            raise Invalid(f"challenge.toml has both [{track}] and [tracks.{track}]. Keep one.")
        return short.model_dump() if short else self.tracks.get(track)

    def rules_of(self, track: str) -> scorer.Rules | None:
        if (table := self.table_of(track)) is None:
            return None
        place = f"tracks.{track}" if track in self.tracks else track
        # A track that is named after a preset need not say so again.
        if track in self.tracks and track in scorer.presets() and "values" not in table:
            table = {"preset": track} | table
        try:
            return scorer.rules_from_dict(table)
        except ValueError as error:
            raise Invalid(f"challenge.toml, [{place}]: {error}") from None


def last_imported(challenge: Challenge | None) -> ChallengeFile:
    return ChallengeFile.model_validate((challenge and challenge.imported) or {})


def read_challenge_file(folder: Path) -> ChallengeFile:
    found = [path for path in folder.iterdir() if path.name.lower() == CHALLENGE_FILE]
    if not found:
        return ChallengeFile()
    try:
        # Strictly, since these texts are shown to people as they are.
        text, _ = webencodings.decode(found[0].read_bytes(), "utf-8", errors="strict")
        return ChallengeFile.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise explained(error, "challenge.toml, ") from None
    except UnicodeError:
        raise Invalid("challenge.toml is not UTF-8. Save it in that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"challenge.toml is not valid TOML: {error}") from None
