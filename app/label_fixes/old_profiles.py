"""Renews the profiles that version 1.0 stored, with which the paired test errs on rare classes."""

import threading

from sqlalchemy import select

import scorer
from app.core.site import Db, Site, log_failure
from app.labels.scoring import evaluator
from app.models.challenges import Phase, Round
from app.models.datasets import TestSet
from app.models.labels import Evaluation
from app.models.submissions import Submission
from app.submissions.uploads import load_predictions

# Version 1.0's results do not name their metric. A final ranking stays as it was.
_OUTDATED = (
    select(Evaluation.id, Evaluation.submission_id, TestSet.id, TestSet.label_version)
    .join(Submission, Submission.id == Evaluation.submission_id)
    .join(TestSet, TestSet.id == Submission.test_set_id)
    .join(Round, Round.id == Submission.round_id)
    .join(Round.phase)
    .where(Evaluation.label_version == TestSet.label_version, Phase.finalised_at.is_(None))
    .where(Evaluation.result["metric"].as_string().is_(None))
)


def renew_old_profiles(site: Site, stop: threading.Event) -> None:
    """Works each one out again from the stored predictions. No score or rank changes."""
    with site.session() as db:
        for evaluation_id, submission_id, test_set_id, number in db.execute(_OUTDATED).all():
            if stop.is_set():
                return
            try:
                predictions = load_predictions(db, submission_id)
            except ValueError as error:  # damaged, which `fera admin verify` reports
                log_failure("a profile was not renewed", error)
                continue
            _replace(db, evaluation_id, evaluator(db, test_set_id, number)(predictions))


def _replace(db: Db, old_id: int, new: Evaluation) -> None:
    """Stores a new row, since every replica's boards rely on an evaluation never changing."""
    with db.writing():
        if db.scalar(_OUTDATED.where(Evaluation.id == old_id)):
            old = db.find(Evaluation, old_id)
            new.submission_id, new.score = old.submission_id, old.score
            new.result = scorer.described(old.result)
            db.delete(old)
            db.flush()
            db.add(new)
