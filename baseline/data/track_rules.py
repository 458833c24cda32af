"""Which tracks a data set has, and the rules of each."""

import json
import tomllib
from pathlib import Path
from typing import Any

import scorer
from baseline.errors import BaselineError


def find_tracks(root: Path, only: str | None = None) -> dict[str, scorer.Rules]:
    """Return the rules of each folder that holds `train`, or of `only` that one."""
    names = sorted(path.parent.name for path in root.glob("[!._]*/train") if path.is_dir())
    if only:
        names = [name for name in names if name == only]
    if not names:
        folders = f"{only}/train" if only else "such as au/train or emotion/train"
        raise BaselineError(
            f"{root} has no folder {folders}. Unzip the training and test downloads into one "
            "folder, or make a data set with `fera baseline synth`."
        )
    return {name: _rules(root, name) for name in names}


def _rules(root: Path, name: str) -> scorer.Rules:
    """Take the rules from protocol.json, else from challenge.toml, else from the folder's name."""
    if (path := root / name / "protocol.json").exists():
        return _downloaded_rules(path, name)
    if (path := root / "challenge.toml").exists():
        try:
            challenge = tomllib.loads(scorer.decoded(path.read_bytes()))
            if keys := _own_table(challenge, name):
                return scorer.rules_from_dict(keys)
        except ValueError as error:
            raise BaselineError(f"{path} cannot be read: {error}") from error
    if name in scorer.presets():
        return scorer.preset(name)
    raise BaselineError(
        f"{root / name} has no rules. Add the protocol.json of the portal's download, or a "
        f"[tracks.{name}] table to challenge.toml, or choose another track with --track."
    )


def _own_table(challenge: dict[str, Any], name: str) -> Any:
    tracks = challenge.get("tracks", {})
    if not isinstance(tracks, dict):
        raise ValueError("Give each track as a table, such as [tracks.va].")
    return tracks.get(name) or (challenge.get(name) if name in ("au", "emotion") else None)


def _downloaded_rules(path: Path, name: str) -> scorer.Rules:
    remedy = "Download it again from the portal."
    try:
        rules = scorer.rules_from_dict(json.loads(scorer.decoded(path.read_bytes())))
    except ValueError as error:
        raise BaselineError(f"{path} cannot be read: {error} {remedy}") from error
    if {name, rules.track} == {"au", "emotion"}:
        raise BaselineError(f"{path} is the {rules.track} track's protocol. {remedy}")
    return rules
