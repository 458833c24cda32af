"""Table VI's experiment: is an emotion better learnt from AU channels or from Gabor features?

The paper took each video's apex frame. FERA marks none, so a video here is its frames' mean.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from baseline.cache import Features
from baseline.learning.examples import Example, Rows
from baseline.learning.rbf_svms import RbfSvms
from baseline.methods.cert.detectors import Detectors
from baseline.methods.cert.validation import f1_scores, likeliest, roc_areas
from baseline.tables.published import AVERAGE
from baseline.workers import ALONE

VARIANCE = 0.9999  # All of it but rounding noise: the paper uses no PCA here.
BLINK = 45  # The paper leaves it out of this experiment.


def compare_inputs(
    examples: Sequence[Example[Features]],
    emotions: Sequence[str],
    detectors_without: Mapping[str, Detectors],
    folds: int,
) -> dict[str, dict[str, float | None]]:
    """Give ROC, F1 and the share correct for each input, leaving one subject out."""
    examples = [example for example in examples if example.source["found"].any()]
    gabor = np.array(
        [e.source["gabor"][e.source["found"]].mean(axis=0, dtype=np.float32) for e in examples]
    )
    subjects = np.array([example.subject for example in examples])
    truth = np.equal.outer([example.labels for example in examples], emotions)
    outputs = {name: np.empty(truth.shape) for name in ("AU channels", "Gabor features")}
    for subject in set(subjects.tolist()):
        detectors, out = detectors_without[subject], subjects == subject
        # The detectors are linear, so the mean's margin is the margins' mean.
        aus = detectors.margins(gabor)[:, np.not_equal(detectors.aus, BLINK)]
        for output, inputs in zip(outputs.values(), (aus, gabor), strict=True):
            fit = RbfSvms.train(Rows(inputs, truth, subjects)[~out], VARIANCE, folds, ALONE)
            output[out] = fit.margins(inputs[out])
    return {
        name: {
            "ROC": roc_areas(truth, output, emotions)[AVERAGE],
            "F1": f1_scores(truth, likeliest(output), emotions)[AVERAGE],
            "Correct": float(truth[likeliest(output)].mean()),
        }
        for name, output in outputs.items()
    }
