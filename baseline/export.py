"""The commands that take loose videos: their features, or a saved model's predictions."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from baseline.dataset import by_id
from baseline.errors import BaselineError
from baseline.faces.registration import as_xy
from baseline.features import extract
from baseline.files import write_arrays
from baseline.settings import Extraction
from baseline.workers import Workers


def export_features(
    videos: Sequence[Path], out: Path, settings: Extraction, workers: Workers
) -> Iterator[str]:
    """A line for each file written. A corrupt video stops no other, and is refused at the end."""
    paths = [path.absolute() for path in by_id(videos).values()]
    export = partial(_export, out.absolute(), settings)
    outcomes = workers.map(export, paths, "Extracting features")
    yield from (line for line in outcomes if isinstance(line, str))
    if problems := [str(error) for error in outcomes if not isinstance(error, str)]:
        raise BaselineError("\n".join(problems))


def apply_models(
    model: Path, videos: Sequence[Path], out: Path, cache: Path, workers: Workers
) -> Iterator[str]:
    from baseline.saved import SavedModels  # It loads scikit-learn, which features do without.

    saved = SavedModels.load(model)
    targets = {protocol: out / f"{protocol.track}.zip" for protocol, _ in saved.models}
    if out.resolve() == model.resolve().parent and any(map(Path.exists, targets.values())):
        raise BaselineError(
            f"{out} holds the submissions of the model's run. Choose another --out."
        )
    answers, faceless = saved.apply(by_id(videos), cache, workers)
    for protocol, path in targets.items():
        answers[protocol].write(path, protocol)
        for video, labels in answers[protocol].labels.items():
            yield f"{video}: {_summary(labels, protocol.classes)}"
        yield f"Wrote {path}"
    yield from (f"No face was found in {video}, so its answers are defaults." for video in faceless)


def _export(out: Path, settings: Extraction, video: Path) -> str | BaselineError:
    try:
        arrays = extract(video, settings)
    except BaselineError as error:
        return error
    write_arrays(out / f"{video.stem}.npz", arrays | {"eyes": as_xy(arrays["eyes"])})
    return (
        f"{video.stem}.npz (frames: {len(arrays['found'])}, with a face: {arrays['found'].sum()})"
    )


def _summary(labels: Any, classes: Sequence[str]) -> str:
    if isinstance(labels, str):
        return labels
    shares = zip(classes, np.mean(labels, axis=0), strict=True)
    active = ", ".join(f"{au} {share:.0%}" for au, share in shares if share)
    return f"{active} of frames" if active else "no AU"
