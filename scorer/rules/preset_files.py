"""The presets' files, and the short form in which the rules of FERA's tracks are stored."""

import tomllib
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any

from scorer.rules.keys import Keys, require

SCORING_KEYS = frozenset(key.name for key in fields(Keys) if key.compare)
FERA_PRESETS = ("au", "emotion")
_FOLDER = Path(__file__).parent.parent / "presets"


@cache
def preset_names() -> tuple[str, ...]:
    """Lists the presets, with FERA 2011's two first."""
    names = sorted(path.stem for path in _FOLDER.glob("*.toml"))
    return tuple(sorted(names, key=lambda name: name not in FERA_PRESETS))


@cache
def preset_keys(name: str) -> Mapping[str, Any]:
    if name not in preset_names():
        raise ValueError(f"There is no preset {name!r}. Choose from {', '.join(preset_names())}.")
    return {"track": name} | tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8"))


def scoring_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if key in SCORING_KEYS}


def short_form(scoring: Mapping[str, Any]) -> dict[str, Any] | None:
    """Gives {"aus": [...]} or {"emotions": [...]}, if that says all that `scoring` does.

    Digests and signatures were made from these forms, so such rules must keep them.
    """
    short: dict[str, Any]
    if scoring["track"] == "emotion" and "classes" in scoring:
        short = {"track": "emotion", "emotions": scoring["classes"]}
    elif scoring["track"] == "au":
        aus = [int(target.removeprefix("AU")) for target in scoring["targets"]]
        masks = scoring.get("masks", [])
        short = {"track": "au", "aus": aus, "masks": masks, "columns": scoring["columns"]}
    else:
        return None
    expanded = {key: value for key, value in scoring_keys(long_form(short)).items() if value}
    return short if expanded == scoring else None


def long_form(short: Mapping[str, Any]) -> dict[str, Any]:
    """Expands a short form with the keys of its preset."""
    keys = dict(short)
    if "emotions" in keys:
        track, own = "emotion", {"classes": keys.pop("emotions")}
    else:
        aus = keys.pop("aus")
        require(
            isinstance(aus, list | tuple) and all(isinstance(au, int) for au in aus),
            "Give aus as a list of whole numbers, such as [1, 2, 4].",
        )
        require(aus, "List at least one AU to score.")
        track, own = "au", {"targets": [f"AU{au}" for au in aus], "masks": []}
    if keys.get("track", track) != track:
        raise ValueError(f"These are the keys of the {track} track, not of {keys['track']!r}.")
    preset = preset_keys(track)
    expanded = {**preset, **own, **keys}
    # Only FERA's own classes carry its rule on outside data.
    if scoring_keys(expanded) != scoring_keys(preset):
        expanded["outside_data"] = keys.get("outside_data", "")
    return expanded
