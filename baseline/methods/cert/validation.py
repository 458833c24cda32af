"""The scores of the CERT paper's Table I, leaving one subject out.

Nothing here knows about channels: any table with one row a video will do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from baseline.arrays import Floats
from baseline.learning.selection import column_thresholds
from baseline.methods.cert.regression import Classifier
from baseline.tables.published import AVERAGE
from scorer import two_afc

COLUMNS = ("F1 gen", "F1 opt", "F1 bin", "ROC")

Scores = dict[str, float | None]  # by emotion, then `AVERAGE`; None where it is not defined


@dataclass(frozen=True)
class Validation:
    columns: dict[str, Scores]  # Table I, by the names in `COLUMNS`
    accuracy: float  # the share of videos whose likeliest emotion is the right one


def cross_validate(
    features_without: Callable[[str], Floats],
    labels: NDArray[np.str_],
    subjects: NDArray[np.str_],
    emotions: Sequence[str],
) -> Validation:
    """Score every video with a classifier that never saw its subject.

    `features_without` gives the table of all videos, made without learning from a given subject.
    F1 gen sets each emotion's threshold on the training subjects. F1 opt sets it on the pooled
    outputs being scored, so it is an upper bound. F1 bin takes the likeliest emotion.
    """
    truth = np.equal.outer(labels, np.array(emotions))
    outputs, thresholds = np.empty(truth.shape), np.empty(truth.shape)
    for subject in set(subjects):
        out, features = subjects == subject, features_without(subject)
        fitted = Classifier.fit(features[~out], labels[~out]).probabilities(features, emotions)
        outputs[out] = fitted[out]
        thresholds[out] = column_thresholds(truth[~out], fitted[~out])
    choices = likeliest(outputs)
    columns = (
        f1_scores(truth, outputs > thresholds, emotions),
        f1_scores(truth, outputs > column_thresholds(truth, outputs), emotions),
        f1_scores(truth, choices, emotions),
        roc_areas(truth, outputs, emotions),
    )
    return Validation(dict(zip(COLUMNS, columns, strict=True)), float(truth[choices].mean()))


def likeliest(outputs: Floats) -> NDArray[np.bool_]:
    """Mark the largest output of each row."""
    return np.asarray(outputs.argmax(axis=1, keepdims=True) == np.arange(outputs.shape[1]))


def f1_scores(
    truth: NDArray[np.bool_], decisions: NDArray[np.bool_], emotions: Sequence[str]
) -> Scores:
    hits, positives, claimed = np.sum([truth & decisions, truth, decisions], axis=1)
    ratios = (2 * hits / np.maximum(positives + claimed, 1)).tolist()
    scores = [ratio if count else None for ratio, count in zip(ratios, positives, strict=True)]
    return with_average(dict(zip(emotions, scores, strict=True)))


def roc_areas(truth: NDArray[np.bool_], outputs: Floats, emotions: Sequence[str]) -> Scores:
    areas = (two_afc(out[own], out[~own]) for own, out in zip(truth.T, outputs.T, strict=True))
    return with_average(dict(zip(emotions, areas, strict=True)))


def with_average(scores: Scores) -> Scores:
    defined = [score for score in scores.values() if score is not None]
    return {**scores, AVERAGE: sum(defined) / len(defined) if defined else None}
