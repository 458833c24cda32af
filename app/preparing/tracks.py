"""The track that a sheet's labels imply, and its challenge.toml."""

import json
import re
from collections.abc import Collection, Sequence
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
    # Its [tracks.NAME] table, or nothing if the challenge has the track already.
    toml: str


@dataclass(frozen=True)
class ExistingTrack:
    slug: str
    rules: scorer.Rules
    has_data: bool


def track_for(
    heading: str, labels: Collection[str], existing: Sequence[ExistingTrack] = ()
) -> SheetTrack:
    """Finds the existing track that the sheet is for, with its rules as they are, or makes one."""
    slugs = [_slug_of(heading) or "label"]
    if heading in _EMOTION_HEADINGS:
        slugs.append("emotion")
    named = [track for slug in slugs for track in existing if track.slug == slug]
    # Any range could hold the ratings, so there the target's name has to agree too.
    waiting = [
        track
        for track in existing
        if not track.has_data and all(_slug_of(name) in slugs for name in track.rules.targets)
    ]
    for candidates in (named[:1], waiting):
        fitting = [track for track in candidates if not _misfits(track.rules, labels)]
        if len(fitting) == 1:
            return SheetTrack(fitting[0].slug, fitting[0].rules, "")
    if named and not _is_untouched_preset(named[0]):
        misfits = scorer.listed(_misfits(named[0].rules, labels))
        raise Invalid(
            f"The rules of the track {named[0].slug} do not allow {misfits} as a clip's label. "
            "Correct the sheet, or change the track under Settings."
        )
    return _new_track(heading, labels)


def _misfits(rules: scorer.Rules, labels: Collection[str]) -> list[str]:
    return sorted(label for label in labels if not _allows(rules, label))


def _allows(rules: scorer.Rules, label: str) -> bool:
    if rules.unit != "video" or rules.width != 1:
        return False
    if rules.range and _NUMBER.fullmatch(label):
        return rules.range[0] <= as_number(label) <= rules.range[1]
    return not rules.targets and rules.index_of(label) is not None


def _is_untouched_preset(track: ExistingTrack) -> bool:
    preset = scorer.presets().get(track.slug)
    return preset is not None and preset.to_dict() == track.rules.to_dict()


def _new_track(heading: str, labels: Collection[str]) -> SheetTrack:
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
