"""Training the AU detectors, once for all subjects and again without any of them."""

from collections.abc import Sequence

import numpy as np

from baseline.arrays import Matrix
from baseline.cache import Features
from baseline.channels import PAPER_AUS
from baseline.learning import svm
from baseline.learning.au_frames import TrainingFrames, training_frames
from baseline.learning.examples import Example
from baseline.learning.selection import best_points, rows_by_fold, validation_margins
from baseline.learning.svm import ABSENT
from baseline.methods.cert import gabor
from baseline.methods.cert.detectors import Detector, Detectors
from scorer import Rules

COSTS = (0.25, 1, 4, 16, 64)  # For features scaled to a total variance of 1.
UNTAUGHT = Detector(np.zeros(gabor.FEATURES, np.float32), ABSENT, 0, 0, 0)


class DetectorTraining:
    """Trains detectors for the scored AUs, and for those of the paper's 20 in the labels."""

    def __init__(self, examples: Sequence[Example[Features]], rules: Rules, folds: int) -> None:
        shown = {column + 1 for e in examples for column in np.flatnonzero(e.labels.any(axis=0))}
        others = [au for au in PAPER_AUS if au in shown and au not in rules.aus]
        self.aus, self.scored, self.folds = (*rules.aus, *others), len(rules.aus), folds
        self.examples = examples
        self.subjects = {example.subject for example in examples}
        self._groups = list(map(_Group, training_frames(examples, rules, self.aus, "gabor")))
        self._trained: dict[frozenset[str], Detectors] = {}

    def without(self, *subjects: str) -> Detectors:
        kept = frozenset(self.subjects.difference(subjects))
        if kept not in self._trained:
            fitted: dict[int, Detector] = {}
            for group in self._groups:
                fitted |= group.fit(kept, self.folds)
            detectors = tuple(fitted.get(au, UNTAUGHT) for au in self.aus)
            self._trained[kept] = Detectors(self.aus, self.scored, detectors)
        return self._trained[kept]


class _Group:
    """Some AUs' training frames and their products, which serve every choice of subjects."""

    def __init__(self, frames: TrainingFrames) -> None:
        self.aus, self.labels, self.subjects = frames.aus, frames.rows.labels, frames.rows.subjects
        # Centring changes no SVM that has a bias. It only keeps the float32 products precise.
        self.mean = frames.rows.features.mean(axis=0, dtype=np.float32)
        self.centred = frames.rows.features - self.mean
        self.gram = self.centred @ self.centred.T

    def fit(self, subjects: frozenset[str], fold_count: int) -> dict[int, Detector]:
        rows = np.flatnonzero(np.isin(self.subjects, list(subjects)))
        if not len(rows):
            return {}
        gram, labels = self.gram[np.ix_(rows, rows)].astype(float), self.labels[rows]
        folds = rows_by_fold(self.subjects[rows].tolist(), fold_count)
        margins = []
        for train, held in folds:
            scaled = gram[:, train] / _variance(gram[np.ix_(train, train)])
            margins.append(validation_margins(scaled[train], scaled[held], labels[train], COSTS))
        costs = [COSTS[place] for (place,) in best_points(labels, folds, margins, (len(COSTS),))]
        variance = _variance(gram)
        gram /= variance
        duals, biases = np.zeros((len(costs), len(self.gram)), np.float32), np.zeros(len(costs))
        for column, cost in enumerate(costs):
            duals[column, rows], biases[column] = svm.fit(gram, labels[:, column], cost)
        weights = duals @ self.centred / variance
        biases -= weights @ self.mean
        fits = zip(self.aus, weights, biases.tolist(), costs, labels.sum(0).tolist(), strict=True)
        return {au: Detector(w, bias, cost, count, len(rows)) for au, w, bias, cost, count in fits}


def _variance(gram: Matrix) -> float:
    return max(float(gram.diagonal().mean() - gram.mean()), 1e-9)
