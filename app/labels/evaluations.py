"""Picks each submission's evaluation: the one that its round is shown under."""

from typing import Any

from sqlalchemy import Select, func, select

from app.models.challenges import Round
from app.models.datasets import TestSet
from app.models.labels import Evaluation
from app.models.submissions import Submission

# The same choice for a query over many rounds, which joins `Round` and `TestSet` itself.
IS_SHOWN = Evaluation.label_version == func.coalesce(
    Round.final_label_version, TestSet.label_version
)


def evaluations_in(
    round_: Round, *columns: Any, label_version: int | None = None
) -> Select[*tuple[Any, ...]]:
    """Selects columns of a round's submissions, each joined to one evaluation.

    `label_version` picks another version than the round's, as the preview of a label fix does.
    """
    return (
        select(*columns)
        .select_from(Submission)
        .join(Evaluation, Evaluation.submission_id == Submission.id)
        .where(Submission.round_id == round_.id)
        .where(Evaluation.label_version == (label_version or round_.label_version))
    )
