"""Removing what is constant in each person, with people told apart by their faces alone."""

from collections.abc import Mapping

import numpy as np

from baseline.arrays import Floats
from baseline.data.corpus import Corpus
from baseline.methods.linear import Inputs

# The mean of a few videos says as much about their expressions as about the person, so it is
# shrunk, as if the person had this many further, average videos.
PRIOR_VIDEOS = 2


def centred(corpus: Corpus[Inputs], people: Mapping[tuple[str, str], str]) -> Corpus[Inputs]:
    """Move each person's mean towards the training videos' mean. `people` is by split and video."""
    means: dict[tuple[str, str], Floats] = {}
    for split, videos in corpus.splits.items():
        for video, inputs in videos.items():
            if inputs.has_face.any():
                means[split, video] = inputs.values[inputs.has_face].mean(axis=0, dtype=float)
    average = np.mean([mean for (split, _), mean in means.items() if split == "train"], axis=0)
    departures: dict[str, list[Floats]] = {}
    for key, mean in means.items():
        departures.setdefault(people[key], []).append(mean - average)
    offsets = {
        person: np.sum(own, axis=0) / (len(own) + PRIOR_VIDEOS)
        for person, own in departures.items()
    }
    sources: dict[str, dict[str, Inputs]] = {split: {} for split in corpus.splits}
    for split, videos in corpus.splits.items():
        for video, inputs in videos.items():
            values = inputs.values - offsets.get(people[split, video], 0)
            sources[split][video] = Inputs(values.astype(inputs.values.dtype), inputs.has_face)
    return corpus.with_sources(sources)
