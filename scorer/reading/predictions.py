"""Reads predictions. It sees the manifest, and never the labels."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.limits import LABEL_LIMITS
from scorer.problems import Findings, Refused, counted, listed, quoted, shortened
from scorer.reading.arrays import as_array
from scorer.reading.events import EventGrid, grid_for
from scorer.reading.files import Budget
from scorer.reading.filling import DuplicateCheck, finish, read_without_manifest
from scorer.reading.grid import FROM_ZERO, Grid
from scorer.reading.ids import VideoIds
from scorer.reading.misplaced import find_misplaced, unnamed_tables
from scorer.reading.origins import Schema
from scorer.reading.reader import Reader, is_source
from scorer.rules.rules import Rules

Threshold = float | Sequence[float] | Mapping[str, float] | NDArray[Any]
FEW_ANSWERS = 10
_FIRST_ROWS = 1000
_AT_HALF = np.array([0.5])


def read_predictions(
    manifest: Manifest,
    source: Any,
    confidences: Any = None,
    *,
    threshold: Threshold | None = None,
) -> Predictions:
    """Runs the free check: returns what was sent, or raises `Refused` with every problem.

    It takes whatever `score` takes. Videos that the manifest lacks are left out.
    """
    rules, is_submission = manifest.rules, isinstance(source, Predictions) or is_source(source)
    if is_submission and confidences is not None:
        raise ValueError("confidences go with arrays or a data frame. Files hold their own.")
    if confidences is not None and not rules.kind.takes_confidences:
        raise ValueError("Only binary values, such as AUs, take confidences.")
    if rules.ranked_by.needs_confidences:  # no threshold changes such a score
        return (
            source
            if isinstance(source, Predictions)
            else _read(manifest, source, confidences, _AT_HALF)
        )
    thresholds = None if threshold is None else _thresholds_for(threshold, rules)
    if isinstance(source, Predictions):
        read = source
    elif thresholds is not None and rules.values == "class":
        read, is_submission = _read_two_classes(manifest, source), True
    else:
        read = _read(manifest, source, confidences, None if is_submission else thresholds)
    if thresholds is None:
        return read
    read = read.cut_at(thresholds) if is_submission else read
    if confidences is None and np.isscalar(threshold) and thresholds[0] == 0.5:
        read.suspicions += _not_probabilities(read.confidences)
    return read


def manifest_for(rules: Rules, given: Any, has_threshold: bool) -> Manifest:
    """Makes the manifest that asks for just the rows of predictions in memory."""
    reader, findings = Reader(VideoIds(None), {}, Budget(LABEL_LIMITS)), Findings()
    is_confidences = rules.ranked_by.needs_confidences or (has_threshold and bool(rules.targets))
    grid = read_without_manifest(
        reader, given, Schema(rules, is_confidences=is_confidences), findings
    )
    if not grid:
        reader.report(findings)
        findings.refuse_if_any()
        raise ValueError("There must be at least one video.")
    return grid.manifest


def _read_two_classes(manifest: Manifest, source: Any) -> Predictions:
    """Reads the probabilities of both classes, or else those of the second alone."""
    with suppress(Refused):
        if (both := _read(manifest, source, None, None)).has_confidences:
            return both
    rules = manifest.rules
    name = "present" if rules.has_numerals else rules.classes[1]
    keys: dict[str, Any] = {"classes": (), "targets": (name,), "numbered_from": 0, "missing": None}
    binary = replace(rules, track="custom", values="binary", metric="auc", file_columns=(), **keys)
    second = _read(replace(manifest, rules=binary), source, None, _AT_HALF)
    assert second.confidences is not None
    probabilities = np.vstack([1 - second.confidences, second.confidences])
    return Predictions(
        manifest, second.values, probabilities, second.ignored, second.warnings, second.suspicions
    )


def _read(
    manifest: Manifest, source: Any, confidences: Any, thresholds: NDArray[np.float64] | None
) -> Predictions:
    """Reads labels and any confidences. With `thresholds`, the source holds confidences only."""
    rules, findings = manifest.rules, Findings(len(manifest.videos))
    reader = Reader(VideoIds(manifest.videos), manifest.frame_counts, Budget(manifest.limits))
    schema = Schema(rules, is_confidences=thresholds is not None)
    scores = Schema(rules, is_confidences=True) if rules.kind.takes_confidences else None
    grids, duplicates = {schema: grid_for(schema, manifest, findings)}, DuplicateCheck()
    inputs = [reader.rows(source, schema, scores)]
    if scores and confidences is not None:
        grids[scores] = Grid(scores, manifest, findings)
        inputs.append(reader.rows(confidences, scores))
    with findings.kept_in_refusals(reader.report):
        for rows in (rows for one in inputs for rows in one):
            own = rows.columns.schema
            if own not in grids and any(origin.is_used for origin in rows.origins):
                grids[own] = Grid(own, manifest, findings)
            if own in grids:
                grids[own].add(duplicates.check(rows))
    if rules.ranked_by.needs_confidences and scores in grids and grids[schema].is_empty:
        del grids[schema]  # confidences are all that is needed, whatever their file's name
        schema = scores
    finish(reader, list(grids.values()), findings)
    findings.refuse_if_any()

    grid, tables = grids[schema], {}
    values = grid.values[rules.scored_columns] if len(grid.values) == rules.columns else grid.values
    read_scores = grids[scores].values if scores in grids else None
    if grid.probabilities is not None and not np.isnan(grid.probabilities).any():
        read_scores = grid.probabilities
    if thresholds is not None:
        values = grid.values >= thresholds[:, np.newaxis]
        read_scores = grid.values if read_scores is None else read_scores
        tables = _wide_arrays(source, rules, float(np.median(thresholds)))
    suspicions = []
    for misplaced in find_misplaced(tables or unnamed_tables(grid), rules):
        if misplaced.is_certain:
            misplaced.add_to(findings)
        else:
            suspicions.append(misplaced.sentence(len(manifest.videos)))
    findings.refuse_if_any()
    if any(one.counts_from_zero() for one in grids.values()):
        suspicions.append(f"{FROM_ZERO.remedy} {FROM_ZERO.cause}, so all would be one frame off.")
    for target in grid.numbered_classes:
        answers = grid.events.classes if isinstance(grid, EventGrid) else values[target]
        suspicions += _counted_wrongly(answers, schema.by_column[target].rules)
    if rules.values == "binary" and read_scores is not None:
        suspicions += _upside_down(values, read_scores, rules)
    if isinstance(grid, EventGrid):
        suspicions += grid.lost_events(reader)
    ignored = list(map(shortened, reader.ignored()))
    return Predictions(manifest, values, read_scores, ignored, _warnings(grid, reader), suspicions)


def _warnings(grid: Grid, reader: Reader) -> list[str]:
    """Says which rows were ignored."""
    warnings = []
    if grid.further_frames:
        frames = counted(grid.further_frames, "further frame")
        warnings.append(f"Ignored, since the manifest does not ask for them: {frames}.")
    if names := list(reader.ids.unknown):
        shown = listed([*map(quoted, names[:3]), *names[3:]], 3)
        warnings.append(
            f"Ignored, since the manifest lacks them: {counted(len(names), 'video')} ({shown})."
        )
    return warnings


def _wide_arrays(given: Any, rules: Rules, threshold: float) -> dict[str, NDArray[np.bool_]]:
    """Gives what would be active in arrays of all of FERA's columns, also the unscored ones."""
    if not (rules.columns and isinstance(given, Mapping)):
        return {}
    wide = {
        str(video): as_array(values)
        for video, values in given.items()
        if not hasattr(values, "columns") and not isinstance(values, Mapping)
    }
    return {
        video: array > threshold
        for video, array in wide.items()
        if array.shape[1:] == (rules.columns,) and array.dtype.kind in "biuf"
    }


def _counted_wrongly(answers: NDArray[np.uint8], rules: Rules) -> list[str]:
    """Warns if the class numbers seem to count from 1 where they should count from 0."""
    count, first = len(rules.classes), rules.numbered_from
    # Numbers from 0 in a track that counts from 1 are refused as soon as one of them is 0.
    if first or rules.has_numerals or len(answers) < FEW_ANSWERS or not answers.min():
        return []
    used = np.count_nonzero(np.bincount(answers.astype(np.uint8, copy=False)))
    is_unlikely = (1 - 1 / count) ** len(answers) < 0.05
    if used < 2 or not (is_unlikely or used == count - 1):
        return []
    return [
        f"Count the classes from 0, or write their words. No answer is 0 ({rules.classes[0]}),"
        " so the numbers seem to count from 1, and all would be one class off."
    ]


def _upside_down(labels: NDArray[Any], confidences: NDArray[Any], rules: Rules) -> list[str]:
    """Suspects confidences of the wrong sign, or those of the target's absence."""
    names = []
    for name, row, scores in zip(rules.targets, labels, confidences, strict=True):
        is_active = row.astype(np.bool_, copy=False)
        # The first rows settle it for nearly every submission.
        first, active = scores[:_FIRST_ROWS], is_active[:_FIRST_ROWS]
        if first[active].max(initial=-np.inf) < first[~active].min(initial=np.inf):
            ones, zeros = scores.compress(is_active), scores.compress(~is_active)
            if 2 * min(len(ones), len(zeros)) >= FEW_ANSWERS and ones.max() < zeros.min():
                names.append(name)
    remedy = "Give higher confidences where a target is more likely."
    return [f"{remedy} They are lower wherever the label is 1: {listed(names)}."] if names else []


def _not_probabilities(confidences: NDArray[np.float64] | None) -> list[str]:
    if confidences is None:
        return []
    lowest, highest = confidences.min(), confidences.max()
    if lowest >= -1e-6 and highest <= 1 + 1e-6:
        return []
    return [
        "Give probabilities, or for logits pass threshold=0. A threshold of 0.5 suits"
        f" probabilities, but the values run from {lowest:.3g} to {highest:.3g}."
    ]


def _thresholds_for(threshold: Any, rules: Rules) -> NDArray[np.float64]:
    """Gives a threshold for each target, from one number, a list or a dictionary."""
    if rules.values not in ("binary", "class") or len(rules.classes) > (len(rules.targets) or 2):
        raise ValueError("Only binary values, such as AUs, and two classes take a threshold.")
    targets = rules.targets or rules.classes[1:]
    form = f"Give one threshold, or one for each of {', '.join(targets)}."
    try:
        if hasattr(threshold, "keys"):
            threshold = [threshold[target] for target in targets]
        numbers = np.broadcast_to(as_array(threshold).astype(np.float64), len(targets))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(form) from error
    if np.isnan(numbers).any():
        raise ValueError(form)
    return numbers
