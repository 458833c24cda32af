"""Scores predictions under a label version, and keeps the outcome."""

from collections.abc import Callable

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

import scorer
from app.core.site import Db
from app.core.tables import Json, Table
from app.evaluation.hidden import truth_under


class Evaluation(Table):
    """One submission under one label version. It never changes and its id is never used again."""

    __tablename__ = "evaluations"
    __table_args__ = (
        UniqueConstraint("submission_id", "label_version"),
        {"sqlite_autoincrement": True},
    )

    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"))
    label_version: Mapped[int]
    score: Mapped[float]
    result: Mapped[Json]
    # These two give labels away: they feed organisers' analysis and the paired test only.
    per_video: Mapped[Json] = mapped_column(deferred=True)
    profile: Mapped[bytes] = mapped_column(deferred=True)


def evaluator(db: Db, test_set_id: int, number: int) -> Callable[[scorer.Predictions], Evaluation]:
    """A function from predictions to an unsaved evaluation."""
    truth = truth_under(db, test_set_id, number)

    def evaluate(predictions: scorer.Predictions) -> Evaluation:
        result = scorer.score(truth, predictions)
        return Evaluation(
            label_version=number,
            score=result.score,
            result=result.to_dict(),
            per_video=result.per_video(),
            profile=result.profile.astype("<f4").tobytes(),
        )

    return evaluate


def version_manifest(db: Db, test_set_id: int, number: int) -> scorer.Manifest:
    return truth_under(db, test_set_id, number).manifest
