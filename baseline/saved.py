"""Trained models on disk.

A model file holds arrays and JSON, never pickles, so loading one runs nobody's code.
"""

import dataclasses
import json
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

import scorer
from baseline.arrays import Array
from baseline.cache import Features
from baseline.errors import BaselineError
from baseline.files import write_arrays
from baseline.methods.registry import METHODS
from baseline.settings import Extraction
from baseline.training import Model

FEATURE_VERSION = 1  # Raise it when features change so much that older models would be wrong.


@dataclasses.dataclass(frozen=True)
class SavedModel:
    track: str
    rules: scorer.Rules
    model: Model[Features]


@dataclasses.dataclass(frozen=True)
class SavedModels:
    method: str
    extraction: Extraction
    models: tuple[SavedModel, ...]
    feature_version: int = FEATURE_VERSION

    def save(self, path: Path) -> None:
        arrays: dict[str, Array] = {}
        layout = json.dumps(_flatten(self, arrays))
        write_arrays(path, {"layout": np.array(layout), **arrays})

    @staticmethod
    def load(path: Path) -> "SavedModels":
        try:
            with np.load(path) as arrays:
                saved = _rebuild(_upgraded(json.loads(arrays["layout"].item())), arrays)
        except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile):
            saved = None
        is_known = isinstance(saved, SavedModels) and saved.method in METHODS
        if not is_known or saved.feature_version != FEATURE_VERSION:
            raise BaselineError(
                f"{path} is not a model of this version. "
                "Give a *-model.npz that `fera baseline run` wrote."
            )
        assert isinstance(saved, SavedModels)
        return saved


_CLASSES: dict[str, Callable[..., Any]] = {
    kind.__name__: kind
    for method in METHODS.values()
    for kind in (SavedModels, SavedModel, Extraction, *method.model_classes)
}
_CLASSES |= {  # The names in older files.
    "Machines": _CLASSES["RbfSvms"],
    "Machine": _CLASSES["RbfSvm"],
    "AuProtocol": scorer.AuProtocol,
    "EmotionProtocol": scorer.EmotionProtocol,
    "Mask": scorer.Mask,
}


def _upgraded(layout: Any) -> Any:
    """Bring the layout of version 1.0, which knew two methods and two tracks, up to date."""
    fields = layout["fields"]
    if "method" not in fields:
        fields["method"] = "cert" if fields["extraction"]["fields"].pop("for_cert") else "lbp"
        for place, (rules, model) in enumerate(fields["models"]):
            track = "au" if rules["part"] == "AuProtocol" else "emotion"
            own = {"track": track, "rules": rules, "model": model}
            fields["models"][place] = {"part": "SavedModel", "fields": own}
    return layout


def _flatten(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, scorer.Rules):
        return {"rules": value.to_dict()}
    if isinstance(value, tuple):
        return [_flatten(item, arrays) for item in value]
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        fields = {name: _flatten(getattr(value, name), arrays) for name in names}
        return {"part": type(value).__name__, "fields": fields}
    return value


def _rebuild(layout: Any, arrays: Mapping[str, Array]) -> Any:
    match layout:
        case {"array": name}:
            return arrays[name]
        case {"rules": rules}:
            return scorer.rules_from_dict(rules)
        case {"part": kind, "fields": dict(fields)}:
            return _CLASSES[kind](**{name: _rebuild(item, arrays) for name, item in fields.items()})
        case list():
            return tuple(_rebuild(item, arrays) for item in layout)
    return layout
