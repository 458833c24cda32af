"""Multinomial logistic regression on standardised features, kept as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from baseline.arrays import Floats
from baseline.errors import BaselineError

# The paper names no penalty. Ours is fixed and strong, since there are 350 features for only 155
# videos.
INVERSE_PENALTY = 0.1


@dataclass(frozen=True)
class Classifier:
    classes: tuple[str, ...]
    mean: Floats
    scale: Floats
    weights: Floats  # classes x standardised features
    biases: Floats

    @classmethod
    def fit(cls, features: Floats, labels: NDArray[np.str_]) -> Self:
        """Fit the regression, leaving out rows of NaN, which are videos without a face."""
        # Applying a saved model does without scikit-learn, which takes a second to load.
        from sklearn.linear_model import LogisticRegression
        from sklearn.preprocessing import StandardScaler

        usable = ~np.isnan(features).any(axis=1)
        if len(set(labels[usable])) < 2:
            raise BaselineError(
                "The training videos with a face show fewer than two emotions, in all or once a "
                "subject is left out. Add videos of more emotions and subjects."
            )
        scaler = StandardScaler().fit(features[usable])
        # Weighting every row by C sets the same penalty as the argument that 1.10 renames.
        row_weights = np.full(usable.sum(), INVERSE_PENALTY)
        regression = LogisticRegression(max_iter=1000)
        regression.fit(scaler.transform(features[usable]), labels[usable], row_weights)
        weights, biases = regression.coef_, regression.intercept_
        if len(weights) == 1:  # two classes come as the one row of their difference
            weights, biases = np.r_[-weights, weights] / 2, np.r_[-biases, biases] / 2
        return cls(
            tuple(regression.classes_.tolist()), scaler.mean_, scaler.scale_, weights, biases
        )

    def probabilities(self, features: Floats, emotions: Sequence[str]) -> Floats:
        """Give a column for each emotion, 0 if never taught. NaN counts as the training mean."""
        standardised = np.nan_to_num((features - self.mean) / self.scale)
        known = softmax(standardised @ self.weights.T + self.biases, axis=1)
        return np.asarray(known @ np.equal.outer(self.classes, np.array(emotions)))
