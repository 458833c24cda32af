"""The ways to name a track's rules: a preset, a dictionary, a file, or FERA's own short forms."""

import difflib
import json
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from scorer.decoding import decoded
from scorer.metrics.own import MetricInfo
from scorer.metrics.weighted_sum import WeightedSum
from scorer.problems import Fault, quoted, shortened, with_misencoded
from scorer.rules.keys import Mask, Subtask, require
from scorer.rules.preset_files import long_form, preset_keys, preset_names
from scorer.rules.rules import Rules

BAD_RULES = Fault(
    "bad_rules",
    "The rules cannot be used",
    "Correct the rules: `fera presets --json` shows examples.",
)
_ENDINGS = (".toml", ".json")
_KEYS = [key.name for key in fields(Rules)]
_NEEDED_KEYS = [key.name for key in fields(Rules) if key.default is MISSING]

Track = str | PathLike[str] | Mapping[str, Any] | Rules


@cache
def preset(name: str) -> Rules:
    """Gives a preset's rules.

    >>> preset("emotion").classes
    ('anger', 'fear', 'joy', 'relief', 'sadness')
    """
    return rules_from_dict({"preset": name})


def presets() -> dict[str, Rules]:
    """Gives every preset by name."""
    return {name: preset(name) for name in preset_names()}


def as_rules(track: Track) -> Rules:
    """Gives the rules that a preset's name, a rules file or a dictionary of keys stands for."""
    if isinstance(track, Rules):
        return track
    if isinstance(track, PathLike) or (isinstance(track, str) and track.endswith(_ENDINGS)):
        return load_rules(track)
    return preset(track) if isinstance(track, str) else rules_from_dict(track)


def rules_from_dict(given: Mapping[str, Any]) -> Rules:
    """Reads `Rules.to_dict()` or a track's table of challenge.toml. Any fault is a ValueError.

    >>> rules_from_dict({"preset": "abaw-va", "metric": "pearson"}).targets
    ('valence', 'arousal')
    """
    require(isinstance(given, Mapping), "Give the rules as keys and values.")
    keys = dict(given)
    if "name" in keys:
        keys["title"] = keys.pop("name")
    if "preset" in keys:
        keys = {**preset_keys(str(keys.pop("preset"))), **keys}
    elif "aus" in keys or "emotions" in keys:
        keys = long_form(keys)
    for key in keys:
        if key not in _KEYS:
            close = difflib.get_close_matches(str(key), [*_KEYS, "preset"], n=1, cutoff=0.75)
            hint = f"Perhaps you mean {close[0]}." if close else f"The keys are {', '.join(_KEYS)}."
            raise ValueError(f"The rules have no key {quoted(str(key))}. {hint}")
    if "parts" in keys:
        require("targets" not in keys, "Give targets for each subtask, not for the track.")
        subtasks = _subtasks(keys["parts"], keys.get("unit"))
        usual = {"unit": subtasks[0].rules.unit, "values": "parts", "metric": WeightedSum.name}
        keys = usual | keys | {"parts": subtasks}
    lacking = [key for key in _NEEDED_KEYS if key not in keys]
    require(not lacking, f"The rules need a preset, or else {', '.join(lacking)}.")
    keys["masks"] = _masks(keys.get("masks", ()))
    if "metric_info" in keys:
        keys["metric_info"] = _metric_info(keys["metric_info"])
    return Rules(**keys)


def _metric_info(given: Any) -> MetricInfo:
    try:
        info = MetricInfo(**given)
    except TypeError:
        info = None
    require(
        info
        and all(isinstance(text, str) for text in (info.name, info.package, info.title))
        and all(isinstance(end, int | float | None) for end in (info.lowest, info.highest)),
        "Leave metric_info out. It is filled in from the metric's package.",
    )
    assert info
    return info


def _subtasks(given: Any, unit: object) -> tuple[Subtask, ...]:
    require(
        isinstance(given, list | tuple)
        and given
        and all(isinstance(subtask, Mapping) and "name" in subtask for subtask in given),
        "Give parts as a list of subtasks, each with a name and a preset or rules of its own.",
    )
    subtasks = []
    for subtask in given:
        keys = dict(subtask) if unit is None else {"unit": unit, **subtask}
        name, weight = keys.pop("name"), keys.pop("weight", 1)
        require("parts" not in keys, "A subtask cannot have subtasks.")
        try:
            subtasks.append(Subtask(name, rules_from_dict(keys), weight))
        except ValueError as error:
            raise ValueError(f"In the subtask {quoted(str(name))}: {error}") from error
    return tuple(subtasks)


def _masks(given: Any) -> tuple[Mask, ...]:
    try:
        return tuple(Mask(**mask) for mask in given)
    except TypeError as error:
        raise ValueError("Give masks as a list, each with just 'when' and 'drops'.") from error


def load_rules(path: str | PathLike[str]) -> Rules:
    """Reads rules from a TOML or JSON file, or raises `Refused`.

    The file holds the keys themselves, or one [tracks.NAME] table, or a portal's manifest.
    """
    text = decoded(Path(path).read_bytes())
    try:
        keys = json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
        if isinstance(tracks := keys.get("tracks"), dict):
            require(len(tracks) == 1, f"It has {len(tracks)} tracks: copy one to a file of its own")
            (keys,) = tracks.values()
        elif "videos" in keys:
            keys = keys.get("protocol", {})
        return rules_from_dict(keys)
    except (ValueError, RecursionError) as error:
        detail = f"{quoted(Path(path).name)}: {shortened(str(error).rstrip('.'), 400)}"
        raise BAD_RULES.refusal(with_misencoded(detail, text.splitlines())) from error


def toml_value(value: Any) -> str:
    """Writes a value of `Rules.keys_and_values` as TOML, on one line.

    >>> print(toml_value([{"when": 50, "drops": [25, 26]}]))
    [{ when = 50, drops = [25, 26] }]
    """
    if isinstance(value, Mapping):
        return f"{{ {', '.join(f'{key} = {toml_value(own)}' for key, own in value.items())} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False)


def au_rules(aus: Sequence[int], masks: Sequence[Mask] = (), columns: int = 50) -> Rules:
    """Makes FERA's AU track with other AUs, masks or columns."""
    listed = [{"when": mask.when, "drops": list(mask.drops)} for mask in masks]
    return rules_from_dict({"aus": list(aus), "masks": listed, "columns": columns})


def emotion_rules(emotions: Sequence[str]) -> Rules:
    """Makes FERA's emotion track with other words."""
    return rules_from_dict({"emotions": emotions if isinstance(emotions, str) else list(emotions)})
