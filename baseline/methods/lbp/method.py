"""The LBP baseline, behind the interface of all methods."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import scorer
from baseline.data.dataset import Track
from baseline.faces.registration import LBP_FACE
from baseline.learning import rbf_svms
from baseline.learning.projection import Projection
from baseline.methods.interface import Method, RunContext
from baseline.methods.lbp.extractor import LbpExtractor
from baseline.methods.lbp.models import MOST_EMOTION_FRAMES, AuGroup, LbpAus, LbpEmotions, train
from baseline.methods.lbp.tables import challenge_tables
from baseline.methods.papers import is_like_fera, number_list, video_choices
from baseline.settings import Extraction, Options
from baseline.tables.columns import Json
from baseline.tables.published import CHALLENGE_PAPER
from baseline.tables.section import Section
from baseline.training import Outcome, train_and_predict


class Lbp(Method):
    name, title, colour = "lbp", "LBP baseline", "#2f86c9"
    model_classes = (LbpAus, AuGroup, LbpEmotions, rbf_svms.RbfSvms, rbf_svms.RbfSvm, Projection)

    def supports(self, rules: scorer.Rules) -> bool:
        return is_like_fera(rules)

    def suits(self, tracks: Sequence[Track], options: Options) -> bool:
        return not options.channels

    def extractor(self, settings: Extraction) -> LbpExtractor:
        return LbpExtractor(settings)

    def run(self, tracks: Sequence[Track], context: RunContext) -> dict[str, Outcome]:
        outcomes = {}
        for corpus in context.preparation.corpora(
            tracks, self.extractor(context.options.extraction)
        ):
            track, workers = corpus.track, context.workers
            trainer = partial(
                train, rules=track.rules, folds=context.options.folds, workers=workers
            )
            model, outcome = train_and_predict(
                trainer, corpus, context.validation_folds(track), workers, f"LBP, {track.name}"
            )
            outcomes[track.name] = replace(outcome, model=model, corpus=corpus)
        return outcomes

    def section(self, results: Json) -> Section:
        note = f"The tables of {CHALLENGE_PAPER}. Shaded columns are quoted from it."
        return Section(note, list(challenge_tables(results)))

    def choices(self, results: Json) -> dict[str, str]:
        return video_choices(results["settings"]) | {
            "Registered face": f"{LBP_FACE.size} pixels square, with the eyes "
            f"{LBP_FACE.eye_distance:g} apart and {LBP_FACE.eye_height:g} from the top.",
            "LBP bins": f"{results['settings']['bins']} a block.",
            "Scaling": "One factor brings all principal components into [-1, 1]. PCA and this "
            "factor are fitted again inside each fold.",
            "RBF grid": f"Cost {number_list(rbf_svms.COSTS)}; "
            f"gamma {number_list(rbf_svms.GAMMAS)}, divided by the mean squared distance between "
            "training frames.",
            "AU tuning": "The SVMs learn from the chosen frames, and are scored on all frames of "
            "the held-out subjects.",
            "Speech": "Training frames for AU25 and AU26 are chosen among those without speech.",
            "Emotion frames": f"Tuning takes at most {rbf_svms.MOST_TUNING_ROWS:,} evenly spaced "
            f"frames. The final SVMs take every frame, up to {MOST_EMOTION_FRAMES:,}.",
            "Emotion vote": "The sum of margins breaks a tie. A video without any face gets the "
            "commonest training emotion.",
        }
