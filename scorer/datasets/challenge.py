"""Reads challenge.toml, and finds each track's rules."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import webencodings

from scorer.datasets.layout import CHALLENGE_FILE, RULES_FILE, child_named
from scorer.decoding import decoded
from scorer.problems import Fault, Refused
from scorer.rules.rules import Rules
from scorer.rules.tracks import presets, rules_from_dict

# FERA's tracks have TOML tables of their own. Each has one required key.
_FERA_TABLES = {"au": "aus", "emotion": "emotions"}


def read_challenge(root: Path) -> dict[str, Any]:
    """Gives the keys of a data set's challenge.toml, if it has one, or raises `Refused`."""
    if not (path := child_named(root, CHALLENGE_FILE)):
        return {}
    try:
        # Strictly, since its texts are shown to people as they are.
        keys = tomllib.loads(webencodings.decode(path.read_bytes(), "utf-8", errors="strict")[0])
    except UnicodeError:
        raise _refusal("It is not UTF-8, so save it in that encoding") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _refusal(f"It is not valid TOML: {error}") from None
    tracks = keys.get("tracks", {})
    if not (isinstance(tracks, dict) and all(isinstance(own, dict) for own in tracks.values())):
        raise _refusal("Each track must be a table, such as [tracks.va]")
    for name, needed in _FERA_TABLES.items():
        if name in keys and name in tracks:
            raise _refusal(f"It has both [{name}] and [tracks.{name}]. Keep one")
        if name in keys and not (isinstance(keys[name], dict) and needed in keys[name]):
            raise _refusal(f"[{name}] needs the key {needed}")
    return keys


def table_of(challenge: Mapping[str, Any], track: str) -> dict[str, Any] | None:
    """Gives a track's keys, from [tracks.NAME] or from FERA's own [au] and [emotion]."""
    own = challenge.get(track) if track in _FERA_TABLES else None
    table: dict[str, Any] | None = challenge.get("tracks", {}).get(track, own)
    return table


def track_rules(challenge: Mapping[str, Any], track: str, folder: Path | None) -> Rules | None:
    """Takes the rules from challenge.toml, else from a download's file, else from a preset."""
    path = child_named(folder, RULES_FILE) if folder else None
    downloaded = _downloaded_rules(path, track) if path else None
    if (table := table_of(challenge, track)) is None:
        return downloaded or presets().get(track)
    place = f"[tracks.{track}]" if track in challenge.get("tracks", {}) else f"[{track}]"
    # A track that is named after a preset need not say so again.
    if track in presets() and not table.keys() & {"values", *_FERA_TABLES.values()}:
        table = {"preset": track} | table
    try:
        rules = rules_from_dict(table)
    except ValueError as error:
        raise _refusal(f"{place}: {error}") from None
    if downloaded and downloaded != rules:
        raise _refusal(f"{place} differs from {track}/{RULES_FILE}, so remove one of the two")
    return rules


def _downloaded_rules(path: Path, track: str) -> Rules:
    fault = Fault("bad_rules", "It cannot be used", f"Download {track}/{RULES_FILE} again.")
    try:
        rules = rules_from_dict(json.loads(decoded(path.read_bytes())))
    except (ValueError, RecursionError) as error:
        raise fault.refusal(str(error).rstrip(".")) from None
    if {track, rules.track} == set(_FERA_TABLES):
        raise fault.refusal(f"it is the {rules.track} track's")
    return rules


def _refusal(cause: str) -> Refused:
    return Fault("bad_challenge_file", cause.rstrip("."), f"Correct {CHALLENGE_FILE}.").refusal()
