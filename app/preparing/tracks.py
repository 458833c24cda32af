"""The track that a sheet's labels imply, and its challenge.toml."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass

import scorer
from app.core.errors import Invalid
from app.core.tables import Json

_EMOTION_HEADINGS = ("emotion", "emotions", "label", "labels", "expression", "class")
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_CHALLENGE_TOML = """\
slug = "{slug}"
name = "{name}"
# eula = "The licence that participants sign."

{track}
# Without a phase, the challenge opens at once and has no deadline.
# [[phases]]
# slug = "challenge"
# name = "Challenge"
# time_zone = "UTC"
# opens_at = 2030-04-01T09:00:00
# closes_at = 2030-05-31T23:59:59
"""


@dataclass(frozen=True)
class SheetTrack:
    slug: str
    rules: scorer.Rules
    # Its [tracks.NAME] table.
    toml: str


def track_for(heading: str, labels: Collection[str]) -> SheetTrack:
    """Takes words for classes, and numbers for ratings."""
    slug, keys = _slug_of(heading) or "label", _keys_for(heading, sorted(labels))
    if "preset" in keys:
        slug = keys["preset"]
    try:
        rules = scorer.rules_from_dict(keys)
    except ValueError as error:
        raise Invalid(f"The sheet's column {heading} cannot be the label: {error}") from None
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items()]
    return SheetTrack(slug, rules, f"[tracks.{slug}]\n{''.join(lines)}")


def _keys_for(heading: str, labels: list[str]) -> Json:
    own: Json = {"name": heading.capitalize(), "unit": "video"}
    if not all(map(_NUMBER.fullmatch, labels)):
        if heading in _EMOTION_HEADINGS:
            return {"preset": "emotion", "classes": labels, "outside_data": ""}
        return own | {"values": "class", "classes": labels, "metric": "recall"}
    if heading in _EMOTION_HEADINGS and all(map(str.isdigit, labels)):
        raise Invalid(
            f"The column {heading} holds whole numbers. If they are classes, name them. "
            "If they are ratings, name the column after what is rated."
        )
    ratings = list(map(as_number, labels))
    ends = [min(ratings), max(ratings)]
    return own | {"values": "real", "targets": [heading], "range": ends, "metric": "mse"}


def as_number(label: str) -> float:
    return float(label.replace(",", "."))


def challenge_toml(folder_name: str, track: SheetTrack) -> str:
    """Writes the file for a challenge that is named after its data set's folder."""
    slug = _slug_of(folder_name) or "challenge"
    name = slug.replace("-", " ").capitalize()
    return _CHALLENGE_TOML.format(slug=slug, name=name, track=track.toml)


def _slug_of(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
