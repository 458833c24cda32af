"""The call that takes labels and predictions in any form, and gives the result."""

from typing import Any

from scorer.data.truth import Truth
from scorer.presentation.result import Result
from scorer.reading.predictions import Threshold, read_predictions
from scorer.scoring.resampling import Resample


def score(
    truth: Truth,
    predictions: Any,
    confidences: Any = None,
    *,
    threshold: Threshold | None = None,
    resample: Resample | None = None,
    accept_suspicions: bool = False,
) -> Result:
    """Scores predictions against the truth. Raises `Refused` if they cannot be read.

    `predictions` is a path, `Predictions`, one data frame with the columns video, frame and the
    values, or a dictionary of arrays, tensors or words by video:

    - binary or real values: frames x targets, or one value for each target in a track by video;
    - a class: a word, a class number, or a probability for each class, for each frame or video.

    A model's outputs may also stay as they are: (videos, values), (videos, frames, values), or a
    list of such batches.

    `threshold` is one number, or one for each target. With it, binary predictions are
    probabilities, and count as active from the threshold up. For files and `Predictions`, it
    applies to their confidences. Without it, pass any probabilities as `confidences`, for 2AFC.

    Intervals resample people if the truth knows at least ten, and otherwise videos. `resample`
    asks for "subjects" or "videos".

    Predictions that look like a slip, such as columns shifted by one, are refused too unless
    `accept_suspicions` is set.

    >>> from scorer import load_truth
    >>> truth = load_truth("emotion", {"a": "joy", "b": "joy", "c": "fear"})
    >>> score(truth, {"a": "joy", "b": "fear", "c": [0.1, 0.6, 0.1, 0.1, 0.1]}).score
    0.75
    """
    if not isinstance(truth, Truth):
        raise TypeError("The labels come first, as scorer.load_truth(track, labels) gives them.")
    read = read_predictions(truth.asked, predictions, confidences, threshold=threshold)
    if not accept_suspicions:
        read.refuse_suspicions()
    return Result(truth, read, resample)
