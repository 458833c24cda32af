"""PCA, then scaling into [-1, 1], as one affine map."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from baseline.arrays import Matrix


@dataclass(frozen=True)
class Projection:
    mean: Matrix
    axes: Matrix  # Features x components, scaled.

    @classmethod
    def fit(cls, features: NDArray[Any], variance: float) -> Self:
        """Keep the fewest components that hold the share `variance` of the variance."""
        from sklearn.decomposition import PCA  # It is slow to load, and only training needs it.

        mean = features.mean(axis=0).astype(np.float32)
        centred = features - mean
        if not centred.any():
            return cls(mean, np.zeros((len(mean), 1), np.float32))
        solver = "covariance_eigh" if len(centred) >= len(mean) / 2 else "full"
        axes = PCA(variance, svd_solver=solver).fit(centred).components_.T
        # One factor for all components: stretching each would make the noisiest count the most.
        return cls(mean, axes / abs(centred @ axes).max())

    def __call__(self, features: NDArray[Any]) -> Matrix:
        return np.asarray((features - self.mean) @ self.axes, np.float32)
