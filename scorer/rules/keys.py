"""Rules as plain keys and values: the presets' files, and the short form of FERA's tracks."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

DESCRIPTIVE_KEYS = ("title", "outside_data", "breakdowns")
_FOLDER = Path(__file__).parent.parent / "presets"


@cache
def preset_names() -> tuple[str, ...]:
    """Lists the presets, with FERA 2011's two first."""
    names = sorted(path.stem for path in _FOLDER.glob("*.toml"))
    return tuple(sorted(names, key=lambda name: name not in ("au", "emotion")))


@cache
def preset_keys(name: str) -> Mapping[str, Any]:
    if name not in preset_names():
        raise ValueError(f"There is no preset {name!r}. Choose from {', '.join(preset_names())}.")
    return {"track": name} | tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8"))


def from_short_form(short: Mapping[str, Any]) -> dict[str, Any]:
    """Expands {"aus": [...]} or {"emotions": [...]} to the keys that decide the score."""
    keys = dict(short)
    if "emotions" in keys:
        track, own = "emotion", {"classes": keys.pop("emotions")}
    else:
        aus = keys.pop("aus")
        if not (isinstance(aus, list | tuple) and all(isinstance(au, int) for au in aus)):
            raise ValueError("Give aus as a list of whole numbers, such as [1, 2, 4].")
        if not aus:
            raise ValueError("List at least one AU to score.")
        track, own = "au", {"targets": [f"AU{au}" for au in aus], "masks": []}
    if keys.get("track", track) != track:
        raise ValueError(f"These are the keys of the {track} track, not of {keys['track']!r}.")
    return _scoring_keys(track) | own | keys


def fera_descriptions(short: Mapping[str, Any]) -> dict[str, str]:
    """Gives what a short form leaves unsaid. Only FERA's own classes carry its rule on data."""
    keys = {k: value for k, value in from_short_form(short).items() if k not in DESCRIPTIVE_KEYS}
    preset = preset_keys(keys["track"])
    is_unchanged = keys == _scoring_keys(keys["track"])
    outside_data = preset["outside_data"] if is_unchanged else ""
    return {"title": preset["title"], "outside_data": outside_data}


def _scoring_keys(name: str) -> dict[str, Any]:
    return {key: value for key, value in preset_keys(name).items() if key not in DESCRIPTIVE_KEYS}
