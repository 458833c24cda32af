"""The calls that take labels and predictions, from files or from memory alike."""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import Any

from scorer.files import predictions_from_files, truth_from_files
from scorer.manifest import Manifest
from scorer.memory.arrays import Labels
from scorer.memory.contents import Threshold, predictions_from_memory, truth_from_memory
from scorer.predictions import Predictions
from scorer.reading.sources import Source, Upload
from scorer.result import Result
from scorer.rules import Rules
from scorer.subjects import Subjects, load_subjects
from scorer.tracks import as_rules
from scorer.truth import Truth


def is_source(given: object) -> bool:
    """Tells files from what lies in memory."""
    if isinstance(given, list | tuple):
        return all(isinstance(each, str | PathLike | Upload) for each in given)
    return isinstance(given, str | PathLike | Upload)


def load_truth(
    track: str | Rules,
    source: Any,
    subjects: Source | Subjects | None = None,
    *,
    videos: Sequence[str] | None = None,
    breakdowns: Sequence[str] = (),
) -> Truth:
    """Reads labels in any form that predictions may take, or raises `Refused`.

    `track` is a preset's name or `Rules`. Without `videos`, the ids come from the labels.
    Without `subjects`, the only partition is "overall". `breakdowns` names further columns of
    the subjects table, each of whose values then gets a score.

    >>> load_truth("abaw-va", {"a": [[0.1, 0.5], [-5, 0.4]]}).scored
    array([[ True, False],
           [ True, False]])
    """
    if subjects is not None and not isinstance(subjects, Subjects):
        subjects = load_subjects(subjects)
    if is_source(source):
        views = subjects.by_video if subjects else ()
        truth = truth_from_files(as_rules(track), source, videos, views)
    else:
        truth = truth_from_memory(as_rules(track), source, videos)
    return truth.split_by(subjects, [breakdowns] if isinstance(breakdowns, str) else breakdowns)


def make_truth(track: str | Rules, labels: Labels, subjects: Subjects | None = None) -> Truth:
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
        return predictions_from_memory(manifest.rules, source, confidences, manifest, threshold)
    if confidences is not None or threshold is not None:
        raise ValueError("confidences and threshold go with arrays or a data frame, not files.")
    return source if isinstance(source, Predictions) else predictions_from_files(manifest, source)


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
) -> Result:
    """Scores predictions against the truth. Raises `Refused` if they cannot be read.

    `predictions` is a path, `Predictions`, one data frame with the columns video, frame and the
    values, or a dictionary of arrays, tensors or words by video:

    - binary or real values: frames x targets, or one value for each target in a track by video;
    - a class: a word, a class number, or a probability for each class, for each frame or video.

    With `threshold`, one number or one for each target, binary predictions are probabilities
    that count as active from there up. Otherwise `confidences` may hold them, for 2AFC.

    >>> truth = make_truth("emotion", {"a": "joy", "b": "joy", "c": "fear"})
    >>> score(truth, {"a": "joy", "b": "fear", "c": [0.1, 0.6, 0.1, 0.1, 0.1]}).score
    0.75
    """
    read = read_predictions(truth.manifest, predictions, confidences, threshold=threshold)
    if read is not predictions:  # whoever read them has had the chance to look
        for suspicion in read.suspicions:
            warnings.warn(suspicion, stacklevel=2)
    return Result(truth, read)
