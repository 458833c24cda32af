"""2AFC, the area under the ROC curve. It is no sum over videos, so it cannot rank."""

import numpy as np
from numpy.typing import NDArray


def two_afc(positives: NDArray[np.float64], negatives: NDArray[np.float64]) -> float | None:
    """Gives the chance that a positive row outranks a negative one, ties counting half.

    >>> two_afc(np.array([0.9, 0.5]), np.array([0.5, 0.1]))
    0.875
    """
    if not (len(positives) and len(negatives)):
        return None
    positives, negatives = np.sort(positives), np.sort(negatives)
    below = negatives.searchsorted(positives)
    is_tied = negatives.take(below, mode="clip") == positives
    ties = negatives.searchsorted(positives[is_tied], "right") - below[is_tied]
    return float((2 * below.sum() + ties.sum()) / (2 * len(positives) * len(negatives)))
