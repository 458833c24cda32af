"""A manifest's rows and a truth's labels as pandas data frames, ready for training."""

from typing import Any

import numpy as np
import pandas as pd

from scorer.data.manifest import Manifest
from scorer.data.truth import Truth


def manifest_frame(manifest: Manifest) -> Any:
    videos = np.array(manifest.videos, object)
    if manifest.frames is None:
        return pd.DataFrame({"video": videos})
    return pd.DataFrame({"video": videos.repeat(manifest.frames), "frame": manifest.frame_numbers})


def truth_frame(truth: Truth) -> Any:
    rules, frame = truth.rules, manifest_frame(truth.manifest)
    if truth.subjects:
        subjects = truth.subjects.names_of(truth.manifest.videos).values()
        frame["subject"] = truth.by_row(np.array(list(subjects), object))
    if not rules.targets:
        numbers = np.where(truth.scored[0], truth.values[0].astype(np.int16), -1)
        return frame.assign(label=pd.Categorical.from_codes(numbers, rules.classes))
    values = np.where(truth.scored, truth.values, np.nan)
    return frame.assign(**dict(zip(rules.targets, values, strict=True)))
