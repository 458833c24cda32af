"""Makes a `Truth` or `Predictions` from a dictionary by video, or from one data frame."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scorer.data.manifest import Manifest, check_ids
from scorer.data.predictions import Predictions
from scorer.data.truth import Truth
from scorer.layouts.job import Wanted
from scorer.layouts.video_names import UNKNOWN, VideoNames
from scorer.layouts.views import with_views
from scorer.memory import Threshold
from scorer.memory.arrays import confidence_tables, label_tables, scored_part, widened
from scorer.memory.data_frames import Contents, numbers_its_rows, read_frames
from scorer.memory.misplaced import check_columns
from scorer.memory.shapes import as_array, is_table, wrong_shape
from scorer.metrics.base import Array
from scorer.names import as_id, in_order
from scorer.problems import Fault, Findings, Refused
from scorer.rules.rules import Rules

SOME_CONFIDENCES = Fault(
    "missing_confidences", "Confidences are missing", "Give them for every video, or for none."
)
TWO_KEYS = Fault("duplicate_video", "Two keys name one video", "Keep one of them.")

SOME_NUMBERED = Fault(
    "missing_columns",
    "Frame numbers are missing, though other videos have them",
    "Give them for every video, or for none.",
)


def truth_from_memory(
    rules: Rules, labels: Any, videos: Sequence[str] | None, views: Sequence[str] = ()
) -> Truth:
    """Checks labels. Under `rules.views`, the ids in `videos` or else `views` may share them."""
    manifest, values, _, _ = _read(labels, Wanted(rules, is_truth=True), None)
    check_columns(labels, rules, manifest.videos)
    truth = Truth(manifest, values)
    if rules.views and (videos or views):
        truth = truth.pick(with_views(manifest.videos, videos or views))
    return truth if videos is None else truth.subset(videos)


def predictions_from_memory(
    rules: Rules,
    labels: Any,
    confidences: Any = None,
    manifest: Manifest | None = None,
    threshold: Threshold | None = None,
) -> Predictions:
    """Checks predictions against a manifest or, without one, makes one that fits them."""
    if (threshold is not None or confidences is not None) and not rules.kind.takes_confidences:
        raise ValueError("Only binary values, such as AUs, take confidences or a threshold.")
    wanted = Wanted(rules, is_confidences=threshold is not None)
    manifest, values, warnings, suspicions = _read(labels, wanted, manifest)
    scores, active_above = None, 0.0
    if threshold is not None:
        thresholds = thresholds_for(threshold, rules)
        scores, values = values, values >= thresholds[:, np.newaxis]
        active_above = float(np.median(thresholds))
    if rules.columns and isinstance(labels, Mapping):
        suspicions = check_columns(_by_id(labels, manifest), rules, manifest.videos, active_above)
    if confidences is not None:
        scores = _confidences(confidences, manifest)
    return Predictions(manifest, values, scores, warnings=warnings, suspicions=suspicions)


def _confidences(given: Any, manifest: Manifest) -> Array:
    """Reads confidences that come beside labels, so that a missing video is missing only here."""
    try:
        return _read(given, Wanted(manifest.rules, is_confidences=True), manifest).values
    except Refused as refusal:
        findings = Findings()
        for problem in refusal.problems:
            if problem.code == "missing_video":
                for video in problem.videos:
                    findings.add(SOME_CONFIDENCES, video)
        others = [problem for problem in refusal.problems if problem.code != "missing_video"]
        raise (Refused(findings.problems() + others) if findings else refusal) from None


def _read(given: Any, wanted: Wanted, manifest: Manifest | None) -> Contents:
    """Reads a dictionary or a data frame. Without a manifest, it makes one that fits."""
    rules = wanted.rules
    if hasattr(given, "collect"):  # a lazy Polars frame
        given = given.collect()
    if is_table(given):
        return read_frames({None: given}, wanted, manifest)
    if not hasattr(given, "items"):
        fault = wrong_shape(rules)
        raise fault._replace(
            cause="The values do not say which video they belong to",
            remedy=f"Use {{video: values}}, or a data frame with a column video. {fault.remedy}",
        ).refusal(f"their type is {type(given).__name__}")
    by_id = _by_id(given, manifest)
    videos = manifest.videos if manifest else in_order(by_id)
    frames = manifest.frame_counts if manifest else {}
    if not manifest:
        check_ids(videos)
    if numbered := _numbered_frames(by_id, videos, wanted):
        return read_frames(numbered, wanted, manifest)
    type_: type[np.generic] = np.float64
    if wanted.is_confidences:
        tables = confidence_tables(rules, by_id, videos, frames)
    elif wanted.is_truth:
        tables = [widened(one, rules) for one in label_tables(rules, by_id, videos, frames, True)]
        type_ = rules.kind.truth_type
    else:
        tables = label_tables(rules, by_id, videos, frames, is_truth=False)
        tables = [scored_part(table, rules) for table in tables]
        type_ = rules.kind.prediction_type
    manifest = manifest or _manifest_for(rules, videos, tuple(map(len, tables)))
    return Contents(manifest, _end_to_end(tables, type_))


def _manifest_for(rules: Rules, videos: tuple[str, ...], frames: tuple[int, ...]) -> Manifest:
    """Numbers rows as a file without frame numbers would: from 1, or from time 0."""
    runs = tuple(((0, count - 1),) for count in frames) if rules.frame_seconds else None
    return Manifest(rules, videos, frames, runs)


def _numbered_frames(
    by_id: dict[str, Any], videos: Sequence[str], wanted: Wanted
) -> dict[str, Any]:
    """Gives the videos' data frames if their rows go by number, and nothing if they go by order."""
    if wanted.rules.unit == "video" or wanted.rules.columns:
        return {}
    given = {video: by_id[video] for video in videos if video in by_id}
    by_order = [video for video, values in given.items() if not numbers_its_rows(values, wanted)]
    if 0 < len(by_order) < len(given):
        raise SOME_NUMBERED.refusal(video=by_order[0])
    return {} if by_order else given


def _by_id(given: Any, manifest: Manifest | None) -> dict[str, Any]:
    """Turns keys into ids. A key may be a number, or the name or path of the video's file."""
    by_id = {as_id(key): values for key, values in given.items()}
    if not manifest or all(video in by_id for video in manifest.videos):
        return by_id
    names, found = VideoNames(manifest.videos), {}
    for key, values in by_id.items():
        number = names.find(key)
        video = key if number == UNKNOWN else manifest.videos[number]
        if video in found:
            raise TWO_KEYS.refusal(video=video)
        found[video] = values
    return found


def thresholds_for(threshold: Any, rules: Rules) -> NDArray[np.float64]:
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


def _end_to_end(tables: list[Array], type_: type[np.generic]) -> Array:
    joined = np.empty((tables[0].shape[1], sum(map(len, tables))), type_)
    return np.concatenate([table.T for table in tables], axis=1, out=joined)
