"""The calls that take labels and predictions, from files or from memory alike.

What reads memory is imported when it is needed, so that `fera score` starts quickly.
"""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import Any

from scorer.data.manifest import Manifest
from scorer.data.predictions import Predictions
from scorer.data.subjects import Subjects
from scorer.data.truth import Truth
from scorer.files import predictions_from_files, truth_from_files
from scorer.memory import Labels, Threshold
from scorer.names import as_ids
from scorer.presentation.result import Result
from scorer.reading.sources import Upload
from scorer.reading.subjects import as_subjects
from scorer.rules.tracks import Track, as_rules
from scorer.scoring.resampling import Resample


def is_source(given: object) -> bool:
    """Tells files from what lies in memory."""
    if isinstance(given, list | tuple):
        return all(isinstance(each, str | PathLike | Upload) for each in given)
    return isinstance(given, str | PathLike | Upload)


def load_truth(
    track: Track,
    source: Any,
    subjects: Any = None,
    *,
    videos: Sequence[str] | None = None,
    breakdowns: Sequence[str] = (),
) -> Truth:
    """Reads labels in any form that predictions may take, or raises `Refused`.

    `track` is a preset's name, a rules file or `Rules`. Without `videos`, the ids come from the
    labels. `subjects` is a table, as a file or a data frame, or a dictionary by video. Without
    it, the only partition is "overall". `breakdowns` names further columns of that table, each of
    whose values then gets a score.

    >>> load_truth("abaw-va", {"a": [[0.1, 0.5], [-5, 0.4]]}).scored
    array([[ True, False],
           [ True, False]])
    """
    subjects = None if subjects is None else as_subjects(subjects)
    videos = None if videos is None else as_ids(videos)
    views = list(subjects.by_video) if subjects else []
    if is_source(source):
        truth = truth_from_files(as_rules(track), source, videos, views)
    else:
        from scorer.memory.contents import truth_from_memory

        truth = truth_from_memory(as_rules(track), source, videos, views)
    return truth.split_by(subjects, [breakdowns] if isinstance(breakdowns, str) else breakdowns)


def make_truth(track: Track, labels: Labels, subjects: Subjects | None = None) -> Truth:
    """Makes a truth from arrays or words by video, in the shapes that `score` describes.

    >>> make_truth("emotion", {"a": "joy", "b": "Fear"}).labels("b")
    'fear'
    """
    return load_truth(track, labels, subjects)


def read_predictions(
    manifest: Manifest,
    source: Any,
    confidences: Any = None,
    *,
    threshold: Threshold | None = None,
) -> Predictions:
    """Runs the free check: returns what was sent, or raises `Refused` with every problem.

    It takes whatever `score` takes.
    """
    if not (isinstance(source, Predictions) or is_source(source)):
        from scorer.memory.contents import predictions_from_memory

        return predictions_from_memory(manifest.rules, source, confidences, manifest, threshold)
    if confidences is not None:
        raise ValueError("confidences go with arrays or a data frame. Files hold their own.")
    read = source if isinstance(source, Predictions) else predictions_from_files(manifest, source)
    if threshold is None:
        return read
    from scorer.memory.contents import thresholds_for

    return read.cut_at(thresholds_for(threshold, manifest.rules))


def make_predictions(
    manifest: Manifest,
    labels: Labels,
    confidences: Labels | None = None,
    *,
    threshold: Threshold | None = None,
) -> Predictions:
    """Makes predictions from arrays or words. Videos that the manifest lacks are left out."""
    return read_predictions(manifest, labels, confidences, threshold=threshold)


def score(
    truth: Truth,
    predictions: Any,
    confidences: Any = None,
    *,
    threshold: Threshold | None = None,
    resample: Resample | None = None,
) -> Result:
    """Scores predictions against the truth. Raises `Refused` if they cannot be read.

    `predictions` is a path, `Predictions`, one data frame with the columns video, frame and the
    values, or a dictionary of arrays, tensors or words by video:

    - binary or real values: frames x targets, or one value for each target in a track by video;
    - a class: a word, a class number, or a probability for each class, for each frame or video.

    With `threshold`, one number or one for each target, binary predictions are probabilities
    that count as active from there up. Otherwise `confidences` may hold them, for 2AFC. For files
    and `Predictions`, a threshold applies to their confidences.

    Intervals resample people if the truth knows at least ten, and otherwise videos. `resample`
    asks for "subjects" or "videos".

    >>> truth = make_truth("emotion", {"a": "joy", "b": "joy", "c": "fear"})
    >>> score(truth, {"a": "joy", "b": "fear", "c": [0.1, 0.6, 0.1, 0.1, 0.1]}).score
    0.75
    """
    if not isinstance(truth, Truth):
        raise TypeError("The labels come first, as scorer.load_truth(track, labels) gives them.")
    read = read_predictions(truth.manifest, predictions, confidences, threshold=threshold)
    if not isinstance(predictions, Predictions):  # whoever read them has had the chance to look
        warn_of_suspicions(read)
    return Result(truth, read, resample)


def warn_of_suspicions(predictions: Predictions) -> None:
    for suspicion in predictions.suspicions:
        warnings.warn(suspicion, stacklevel=3)
