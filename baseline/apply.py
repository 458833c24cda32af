"""`fera baseline apply`: a saved model's predictions for videos outside a data set."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import scorer
from baseline.cache import Features, extract_all
from baseline.data.media import by_id
from baseline.data.split import Split, rates_of
from baseline.errors import BaselineError
from baseline.methods.registry import METHODS
from baseline.saved import SavedModels
from baseline.training import Answers
from baseline.video import Clip
from baseline.workers import Workers, one_thread


def apply_models(
    model: Path, videos: Sequence[Path], out: Path, cache: Path, workers: Workers
) -> Iterator[str]:
    """Write a zip for each of the model's tracks, and yield lines that say what they hold."""
    saved = SavedModels.load(model)
    zips = [out / f"{one.track}.zip" for one in saved.models]
    if out.resolve() == model.resolve().parent and any(map(Path.exists, zips)):
        raise BaselineError(
            f"{out} holds the submissions of the model's run. Choose another --out."
        )
    clips = {video: Clip(path) for video, path in by_id(videos).items()}
    features = _features(saved, clips, cache, workers)
    for one, path in zip(saved.models, zips, strict=True):
        with one_thread():
            outputs = {video: one.model.predict(own) for video, own in features.items()}
        split = Split(one.rules, tuple(clips), clips, rates=rates_of(clips, one.rules))
        answers = Answers.of(split, outputs)
        answers.write(path)
        for video, labels in answers.labels.items():
            yield f"{video}: {_summary(labels, one.rules)}"
        yield f"Wrote {path}"
    for video, own in features.items():
        if not own["found"].any():
            yield f"No face was found in {video}, so its answers are defaults."


def _features(
    saved: SavedModels, clips: dict[str, Clip], cache: Path, workers: Workers
) -> dict[str, Features]:
    extractor = METHODS[saved.method].extractor(saved.extraction)
    extracted = extract_all(list(clips.values()), extractor, cache, workers)
    if problems := [str(result) for result in extracted if isinstance(result, BaselineError)]:
        raise BaselineError("\n".join(problems))
    return dict(zip(clips, (own for own in extracted if isinstance(own, Features)), strict=True))


def _summary(labels: Any, rules: scorer.Rules) -> str:
    if isinstance(labels, str):
        return labels
    if rules.has_events:
        events = [" ".join([*name, f"{onset} to {offset}"]) for onset, offset, *name in labels]
        return ", ".join(events) or "no event"
    if rules.has_subtasks:
        return "; ".join(
            _summary(np.atleast_2d(labels)[:, span if own.targets else span.start], own)
            for own, span in zip(rules.by_subtask.values(), rules.subtask_spans, strict=True)
        )
    if rules.values == "class":
        labels = np.equal.outer(labels, np.arange(len(rules.classes)))
    means = dict(zip(rules.classes, np.atleast_2d(labels).mean(axis=0), strict=True))
    if rules.values == "real":
        return ", ".join(f"{name} {mean:.2f}" for name, mean in means.items())
    if not any(means.values()):
        return "no AU" if rules.aus else "none"
    if rules.unit == "video":
        return ", ".join(name for name, share in means.items() if share)
    return ", ".join(f"{name} {share:.0%}" for name, share in means.items() if share) + " of frames"
