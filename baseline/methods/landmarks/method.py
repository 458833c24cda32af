"""The landmarks method, and its variant that centres each person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import scorer
from baseline.cache import Extractor, Features
from baseline.data.corpus import Corpus
from baseline.data.dataset import Track
from baseline.errors import BaselineError
from baseline.learning.events import LinearEvents
from baseline.learning.linear_model import LinearModel, LinearSubtasks
from baseline.learning.ridge import Ridge
from baseline.methods.interface import Method, RunContext
from baseline.methods.landmarks.centring import PRIOR_VIDEOS, centred
from baseline.methods.landmarks.extractor import CHANNELS, LandmarkExtractor, channels_of
from baseline.methods.landmarks.model_file import SHA256, find_model
from baseline.methods.landmarks.skipping import STRIDE
from baseline.methods.linear import Inputs, Linear, inputs_of, linear_choices, run_linear
from baseline.settings import Extraction, Options
from baseline.subjects.clustering import MOST_VIDEOS, NO_FACE
from baseline.subjects.looks import subjects_by_face
from baseline.tables.columns import Json
from baseline.training import Outcome

PRETRAINED = "Google's MediaPipe Face Landmarker"


@dataclass(frozen=True)
class LandmarkModel:
    linear: Linear

    def predict(self, video: Features) -> Any:
        return self.linear.predict(_inputs(self.linear.rules, video).values)

    def describe(self) -> dict[str, dict[str, float]]:
        return self.linear.describe()


class Landmarks(Method):
    name, title, colour = "landmarks", "Landmarks method", "#2a9d6f"
    compared_with = ("lbp", "cert")
    is_pretrained = True
    centred = "landmarks-centred"
    model_classes = (LandmarkModel, LinearModel, LinearSubtasks, LinearEvents, Ridge)

    def suits(self, tracks: Sequence[Track], options: Options) -> bool:
        return not options.channels

    def extractor(self, settings: Extraction) -> Extractor:
        return LandmarkExtractor(find_model())

    def run(self, tracks: Sequence[Track], context: RunContext) -> dict[str, Outcome]:
        corpora = context.preparation.corpora(tracks, self.extractor(context.options.extraction))
        return {corpus.track.name: self._run_track(corpus, context) for corpus in corpora}

    def _run_track(self, corpus: Corpus[Features], context: RunContext) -> Outcome:
        rules = corpus.track.rules
        linear, outcome = run_linear(
            corpus.converted(partial(_inputs, rules)), context, "landmarks"
        )
        outcome.findings["pretrained"] = {"name": PRETRAINED, "sha256": SHA256}
        note = f"the channels come from {PRETRAINED}, which was trained on outside data"
        if rules.outside_data:
            note += f'. The rules say: "{rules.outside_data.rstrip(".")}"'
        outcome.notes.append(note)
        return replace(outcome, model=LandmarkModel(linear), corpus=corpus)

    def choices(self, results: Json) -> dict[str, str]:
        return {
            "Pretrained model": f"{PRETRAINED} (float16, version 1, SHA-256 {SHA256}) gives 52 "
            "blendshapes, taken as log odds. Yaw, pitch and roll come from its landmarks.",
            "Frames that are measured": f"Every {STRIDE}th. A frame in between is interpolated if "
            "its face looks like a blend of the measured ones, and is measured too if not.",
            **linear_choices(results["settings"]["folds"]),
        }


class CentredLandmarks(Landmarks):
    """Centres each person. An answer depends on the split's other videos, so no model is saved."""

    name, title, colour = "landmarks-centred", "Landmarks, centred per person", "#a05fc4"

    def _run_track(self, corpus: Corpus[Features], context: RunContext) -> Outcome:
        people: dict[tuple[str, str], str] = {}
        counts = {}
        for split, videos in corpus.splits.items():
            if len(videos) > MOST_VIDEOS:
                raise BaselineError(
                    f"--per-person takes at most {MOST_VIDEOS:,} videos in a split, and {split} "
                    f"has {len(videos):,}. Run without it."
                )
            # Each split is clustered alone, so that test videos change nothing in training.
            found = subjects_by_face(list(videos.values()), context.workers, least=1)
            people |= {(split, v): f"{split} {p}" for v, p in zip(videos, found, strict=True)}
            counts[split] = len(set(found) - {NO_FACE})
        inputs = corpus.converted(partial(_inputs, corpus.track.rules))
        _, outcome = run_linear(centred(inputs, people), context, "centred")
        outcome.findings["people"] = counts
        in_words = ", ".join(f"{count} in {split}" for split, count in counts.items())
        outcome.notes.append(
            f"it looks at all of a split's unlabelled videos at once. People found: {in_words}"
        )
        return outcome

    def choices(self, results: Json) -> dict[str, str]:
        return {
            "Centring per person": "Each split's videos are clustered by face, without labels or "
            "names. A person's mean input is moved to the training mean, by the share "
            f"n / (n + {PRIOR_VIDEOS}) for n videos."
        }


def _inputs(rules: scorer.Rules, video: Features) -> Inputs:
    return inputs_of(channels_of(video), CHANNELS, rules)
