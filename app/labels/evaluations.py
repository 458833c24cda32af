"""Picks each submission's evaluation: the one that its round is shown under."""

from typing import Any

from sqlalchemy import Select, func, select

from app.models.challenges import Part, Round
from app.models.datasets import TestSet
from app.models.labels import Evaluation
from app.models.submissions import Submission

# The same choice for a query over many rounds, which joins `Round` and `TestSet` itself.
IS_SHOWN = (Evaluation.part != "private") & (
    Evaluation.label_version == func.coalesce(Round.final_label_version, TestSet.label_version)
)


def evaluations_in(
    round_: Round, *columns: Any, part: Part | None = None, label_version: int | None = None
) -> Select[*tuple[Any, ...]]:
    """Selects columns of a round's submissions, each joined to one evaluation.

    It is the one that gives feedback, so private scores come only when `part` asks for them.
    `label_version` picks another version than the round's, as the preview of a label fix does.
    """
    place = round_.id, part or round_.parts[0], label_version or round_.label_version
    return evaluations_at(*place, *columns)


def evaluations_at(
    round_id: Any, part: Any, label_version: Any, *columns: Any
) -> Select[*tuple[Any, ...]]:
    """Builds that query. With bound parameters, it can be built once for every upload."""
    return (
        select(*columns)
        .select_from(Submission)
        .join(Evaluation, Evaluation.submission_id == Submission.id)
        .where(Submission.round_id == round_id)
        .where(Evaluation.part == part, Evaluation.label_version == label_version)
    )
