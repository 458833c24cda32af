"""Trained models on disk, and applying them to new videos.

A model file holds arrays and JSON, never pickles, so loading one runs nobody's code.
"""

import dataclasses
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

import scorer
from baseline.cache import Features, check_videos, compute_missing
from baseline.cert.detectors import Detector, Detectors
from baseline.cert.emotion import CertEmotions, Dynamics
from baseline.cert.regression import Classifier
from baseline.entries import Answers, Model
from baseline.errors import BaselineError
from baseline.features import FEATURE_VERSION, Array
from baseline.files import write_arrays
from baseline.lbp.models import AuGroup, LbpAus, LbpEmotions
from baseline.learning.machines import Machine, Machines
from baseline.learning.projection import Projection
from baseline.settings import Extraction
from baseline.workers import Workers, one_thread


@dataclasses.dataclass(frozen=True)
class SavedModels:
    extraction: Extraction
    models: tuple[tuple[scorer.Protocol, Model[Features]], ...]
    feature_version: int = FEATURE_VERSION

    def save(self, path: Path) -> None:
        arrays: dict[str, Array] = {}
        layout = json.dumps(_flatten(self, arrays))
        write_arrays(path, {"layout": np.array(layout), **arrays})

    @staticmethod
    def load(path: Path) -> "SavedModels":
        try:
            with np.load(path) as arrays:
                saved = _rebuild(json.loads(arrays["layout"].item()), arrays)
        except (EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile):
            saved = None
        if not isinstance(saved, SavedModels) or saved.feature_version != FEATURE_VERSION:
            raise BaselineError(
                f"{path} is not a model of this version. "
                "Give a *-model.npz that `fera baseline run` wrote."
            )
        return saved

    def apply(
        self, videos: Mapping[str, Path], cache: Path, workers: Workers
    ) -> tuple[dict[scorer.Protocol, Answers], list[str]]:
        """Each track's answers, and the videos in which no face was found."""
        paths = [(path, None) for path in videos.values()]
        features = dict(
            zip(videos, check_videos(paths, self.extraction, cache, workers), strict=True)
        )
        compute_missing(list(features.values()), workers)
        with one_thread():
            answers = {
                protocol: Answers.of({video: model.predict(f) for video, f in features.items()})
                for protocol, model in self.models
            }
        return answers, [video for video, entry in features.items() if not entry["found"].any()]


_PARTS = {
    part.__name__: part
    for parts in (
        (SavedModels, Extraction, scorer.AuProtocol, scorer.EmotionProtocol, scorer.Mask),
        (LbpAus, AuGroup, LbpEmotions, Machines, Machine, Projection),
        (Detectors, Detector, CertEmotions, Dynamics, Classifier),
    )
    for part in parts
}


def _flatten(value: Any, arrays: dict[str, Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := f"array{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, tuple):
        return [_flatten(item, arrays) for item in value]
    if isinstance(value, scorer.Rules):
        return {"rules": value.to_dict()}
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value)]
        fields = {name: _flatten(getattr(value, name), arrays) for name in names}
        return {"part": type(value).__name__, "fields": fields}
    return value


def _rebuild(layout: Any, arrays: Mapping[str, Array]) -> Any:
    match layout:
        case {"array": name}:
            return arrays[name]
        case {"rules": keys}:
            return scorer.rules_from_dict(keys)
        case {"part": part, "fields": dict(fields)}:
            return _PARTS[part](**{name: _rebuild(item, arrays) for name, item in fields.items()})
        case list():
            return tuple(_rebuild(item, arrays) for item in layout)
    return layout
