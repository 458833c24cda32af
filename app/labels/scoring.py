"""Scores predictions under a label version, and keeps the outcome."""

from collections.abc import Callable

import scorer
from app.core.site import Db
from app.labels.hidden import require_version, truth_of, truth_under
from app.models.labels import Evaluation


def evaluator(db: Db, test_set_id: int, number: int) -> Callable[[scorer.Predictions], Evaluation]:
    """Gives a function that turns predictions into an unsaved evaluation."""
    version = require_version(db, test_set_id, number)
    truth, resample = truth_of(db, version), version.resample

    def evaluate(predictions: scorer.Predictions) -> Evaluation:
        # The sender has acknowledged any suspicion by now.
        result = scorer.score(truth, predictions, resample=resample, accept_suspicions=True)
        return Evaluation(
            label_version=number,
            score=result.score,
            result=result.to_dict(),
            per_video=result.per_video(),
            profile=result.stored_profile(),
        )

    return evaluate


def version_manifest(db: Db, test_set_id: int, number: int) -> scorer.Manifest:
    return truth_under(db, test_set_id, number).asked
