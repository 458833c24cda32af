"""challenge.toml: the same settings as the organiser's forms."""

import tomllib
from pathlib import Path
from typing import Annotated

import webencodings
from pydantic import Field, StrictInt, ValidationError, field_validator

import scorer
from app.challenges.phase_settings import PhaseSettings
from app.challenges.posts import PostText
from app.core.errors import Invalid
from app.core.text import Input, Line, OptionalLine, OptionalMarkdown, Slug, explained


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


class ChallengeFile(Input, frozen=True, extra="forbid"):
    """Unknown keys are refused, since a misspelt deadline would otherwise mean none."""

    slug: Slug = "fera2011"
    name: Line = "FERA 2011"
    summary: OptionalLine = ""
    description: OptionalMarkdown = ""
    eula: OptionalMarkdown = ""
    au: _AuTrack | None = None
    emotion: _EmotionTrack | None = None
    phases: Annotated[tuple[_Phase, ...], Field(max_length=50)] = ()
    pages: tuple[PostText, ...] = ()

    def protocol(self, kind: str) -> scorer.Protocol | None:
        rules = self.au if kind == "au" else self.emotion
        try:
            return scorer.protocol_from_dict(rules.model_dump()) if rules else None
        except ValueError as error:
            raise Invalid(f"challenge.toml, [{kind}]: {error}") from None


def read_challenge_file(folder: Path) -> ChallengeFile:
    path = folder / "challenge.toml"
    if not path.exists():
        return ChallengeFile()
    try:
        text, _ = webencodings.decode(path.read_bytes(), "utf-8", errors="strict")
        return ChallengeFile.model_validate(tomllib.loads(text))
    except ValidationError as error:
        raise explained(error, "challenge.toml, ") from None
    except UnicodeError:
        raise Invalid("challenge.toml is not UTF-8. Save it in that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise Invalid(f"challenge.toml is not valid TOML: {error}") from None
