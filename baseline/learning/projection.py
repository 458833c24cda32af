"""PCA, then scaling into [-1, 1], as one affine map."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from baseline.learning.svm import Matrix


@dataclass(frozen=True)
class Projection:
    mean: Matrix
    axes: Matrix  # Features x components, scaled.

    @classmethod
    def fit(cls, features: NDArray[Any], variance: float) -> Self:
        """Keep the fewest components that hold the share `variance` of the variance."""
        mean = features.mean(axis=0).astype(np.float32)
        centred = features - mean
        # The smaller of the two Gram matrices has the same spectrum as the larger.
        wide = len(centred) < centred.shape[1]
        gram = centred @ centred.T if wide else centred.T @ centred
        energies, vectors = np.linalg.eigh(gram.astype(np.float64))
        held = np.cumsum(np.maximum(energies[::-1], 0))
        count = int(np.searchsorted(held, variance * held[-1])) + 1
        axes = vectors[:, ::-1][:, :count].astype(np.float32)
        if wide:
            axes = centred.T @ axes
            axes /= np.maximum(np.linalg.norm(axes, axis=0), 1e-12)
        # One factor for all components: stretching each would make the noisiest count the most.
        return cls(mean, axes / max(abs(centred @ axes).max(), np.float32(1e-12)))

    def __call__(self, features: NDArray[Any]) -> Matrix:
        return np.asarray((features - self.mean) @ self.axes, np.float32)
