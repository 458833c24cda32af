"""Makes a `Truth` or `Predictions` from what lies in memory."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.array_shapes import as_array
from scorer.arrays import Labels, Table, confidence_tables, label_tables, scored_part, widened
from scorer.manifest import Manifest, check_ids
from scorer.names import in_order
from scorer.predictions import Predictions
from scorer.rules import Rules
from scorer.truth import Truth

Threshold = float | Sequence[float] | Mapping[str, float]


def truth_from_memory(rules: Rules, labels: Labels, videos: Sequence[str] | None = None) -> Truth:
    labels = _by_id(labels)
    ids = in_order(labels if videos is None else videos)
    check_ids(ids)
    tables = label_tables(rules, labels, ids, {}, is_truth=True)
    manifest = Manifest(rules, ids, tuple(map(len, tables)))
    return Truth(manifest, np.concatenate([widened(table, rules) for table in tables]).T)


def predictions_from_memory(
    rules: Rules,
    labels: Labels,
    confidences: Labels | None = None,
    manifest: Manifest | None = None,
    threshold: Threshold | None = None,
) -> Predictions:
    """Checks predictions against a manifest or, without one, makes one that fits them."""
    labels = _by_id(labels)
    videos = manifest.videos if manifest else in_order(labels)
    if not manifest:
        check_ids(videos)
    frames = manifest.frame_counts if manifest else {}
    if threshold is None:
        tables = label_tables(rules, labels, videos, frames, is_truth=False)
        tables = [scored_part(table, rules) for table in tables]
    else:
        tables = confidence_tables(rules, labels, videos, frames)
    manifest = manifest or Manifest(rules, videos, tuple(map(len, tables)))
    scores = None
    if threshold is None:
        values = _end_to_end(tables, rules.kind.prediction_type)
    else:
        scores = _end_to_end(tables, np.float64)
        values = scores >= thresholds_by_target(threshold, rules)[:, np.newaxis]
    if confidences is not None:
        scores = confidences_from_memory(manifest, confidences)
    return Predictions(manifest, values, scores)


def confidences_from_memory(manifest: Manifest, confidences: Labels) -> NDArray[np.float64]:
    """Gives the confidences as targets x rows."""
    frames = manifest.frame_counts
    tables = confidence_tables(manifest.rules, _by_id(confidences), manifest.videos, frames)
    return _end_to_end(tables, np.float64)


def thresholds_by_target(threshold: Any, rules: Rules) -> NDArray[np.float64]:
    """Gives a threshold for each target, from one number, a list or a dictionary."""
    form = f"Give one threshold, or one for each of {', '.join(rules.targets)}."
    try:
        if hasattr(threshold, "keys"):
            threshold = [threshold[target] for target in rules.targets]
        numbers = np.broadcast_to(as_array(threshold).astype(np.float64), len(rules.targets))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(form) from error
    if np.isnan(numbers).any():
        raise ValueError(form)
    return numbers


def _by_id(labels: Labels) -> dict[str, Any]:
    """Makes text of the ids, which may be numbers such as Aff-Wild2's 461."""
    return {str(video): value for video, value in labels.items()}


def _end_to_end(tables: list[Table], type_: type[np.generic]) -> NDArray[Any]:
    joined = np.empty((tables[0].shape[1], sum(map(len, tables))), type_)
    return np.concatenate([table.T for table in tables], axis=1, out=joined)
