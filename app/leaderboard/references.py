"""Unranked rows for baselines: scored from their predictions, or quoted from a paper."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, select

import scorer
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid, NotFound
from app.core.files import erase
from app.core.site import Db
from app.labels.evaluations import evaluations_in
from app.models.challenges import Round
from app.models.labels import Evaluation
from app.models.leaderboard import QuotedScore
from app.models.submissions import Submission
from app.submissions.checking import check
from app.submissions.details import Details
from app.submissions.recording import insert_submission, scored_transaction
from app.submissions.uploads import storing_upload

_LARGEST_SCORE = 10**12


def add_scored(
    db: Db, actor: Actor, round_: Round, name: str, uploads: Sequence[scorer.Upload]
) -> None:
    actor.require_organiser(round_.challenge.id)
    predictions = check(db, actor, round_, uploads)
    with (
        storing_upload(db, uploads, predictions) as upload,
        scored_transaction(db, round_, predictions) as (round_, evaluations),
    ):
        _note_change(db, actor, round_, "reference.added", name)
        columns = {"received_at": db.now, "attempt": 0, "is_reference": True}
        insert_submission(db, actor, round_, upload, evaluations, Details(method=name), **columns)


def remove_scored(db: Db, actor: Actor, round_: Round, submission_id: int) -> None:
    """Deletes a baseline, so that a trial run does not tie the challenge to its data and phases."""
    actor.require_organiser(round_.challenge.id)
    with db.writing():
        entries = select(Submission).filter_by(round_id=round_.id)
        reference = db.find(Submission, submission_id)
        if not db.scalar(entries.filter_by(id=reference.id, is_reference=True)):
            raise NotFound
        _note_change(db, actor, round_, "reference.removed", reference.method)
        db.execute(delete(Evaluation).filter_by(submission_id=reference.id))
        db.delete(reference)
        erase(db, reference.file_id)
        erase(db, reference.predictions_file_id)


def scored_references(db: Db, actor: Actor, round_: Round) -> Sequence[Any]:
    """Lists the round's scored baselines, including withdrawn ones."""
    actor.require_organiser(round_.challenge.id)
    columns = Submission.id, Submission.method, Submission.status, Evaluation.score
    references = evaluations_in(round_, *columns).where(Submission.is_reference)
    return db.execute(references.order_by(Submission.id)).all()


def add_quoted(db: Db, actor: Actor, round_: Round, name: str, score: float) -> None:
    actor.require_organiser(round_.challenge.id)
    _require_possible(round_.track.rules.ranked_by, score)
    with db.writing():
        _note_change(db, actor, round_, "reference.added", f"{name}, quoted as {score}")
        db.add(QuotedScore(round_id=round_.id, name=name, score=score))


def remove_quoted(db: Db, actor: Actor, round_: Round, quoted_id: int) -> None:
    actor.require_organiser(round_.challenge.id)
    with db.writing():
        if (quoted := db.find(QuotedScore, quoted_id)) not in quoted_scores(db, actor, round_):
            raise NotFound
        _note_change(db, actor, round_, "reference.removed", quoted.name)
        db.delete(quoted)


def quoted_scores(db: Db, actor: Actor, round_: Round) -> Sequence[QuotedScore]:
    actor.require_organiser(round_.challenge.id)
    query = select(QuotedScore).filter_by(round_id=round_.id)
    return db.scalars(query.order_by(QuotedScore.id)).all()


def _require_possible(metric: scorer.Metric, score: float) -> None:
    least, most = metric.bounds
    least = -_LARGEST_SCORE if least is None else least
    most = _LARGEST_SCORE if most is None else most
    if not least <= score <= most:
        raise Invalid(f"Give a score from {least:,} to {most:,}, as {metric.title} has.", "score")


def _note_change(db: Db, actor: Actor, round_: Round, action: str, detail: str) -> None:
    if round_.phase.finalised_at:
        raise Conflict("This phase is final, so its leaderboard can no longer change.")
    record(db, actor, action, f"{round_.label}: {detail}", challenge_id=round_.challenge.id)
