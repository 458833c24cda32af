"""Unranked rows for baselines: scored from their predictions, or quoted from a paper."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, select

import scorer
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.files import erase, storing
from app.core.site import Db
from app.datasets.rounds import Round
from app.evaluation.scoring import Evaluation
from app.leaderboard.models import QuotedScore
from app.submissions.checking import as_one_file, check
from app.submissions.models import Submission
from app.submissions.submitting import UPLOAD_TYPE, Details, Entry, score_and_store


def add_scored(
    db: Db, actor: Actor, round_: Round, name: str, uploads: Sequence[scorer.Upload]
) -> None:
    actor.require_organiser()
    predictions = check(db, actor, round_, uploads)
    with (
        as_one_file(db, uploads) as upload,
        storing(db, upload.file, UPLOAD_TYPE) as file,
        db.writing(),
    ):
        _note_change(db, actor, round_, "reference.added", name)
        entry = Entry(predictions, file, upload.name, Details(method=name), db.now)
        score_and_store(db, actor, round_, entry, allowance=None)


def remove_scored(db: Db, actor: Actor, round_: Round, submission_id: int) -> None:
    """For good, so that a trial run does not tie the challenge to its data and phases."""
    actor.require_organiser()
    with db.writing():
        entries = select(Submission).filter_by(phase_id=round_.phase.id, track_id=round_.track.id)
        reference = db.find(Submission, submission_id)
        if not db.scalar(entries.filter_by(id=reference.id, is_reference=True)):
            raise NotFound
        _note_change(db, actor, round_, "reference.removed", reference.method)
        db.execute(delete(Evaluation).filter_by(submission_id=reference.id))
        db.delete(reference)
        erase(db, reference.file_id)
        if not db.scalar(entries.limit(1)):
            entered = round_.phase.entered_tracks
            round_.phase.entered_tracks = [kind for kind in entered if kind != round_.track.kind]


def scored_references(db: Db, actor: Actor, round_: Round) -> Sequence[Any]:
    """Withdrawn ones too."""
    actor.require_organiser()
    return db.execute(
        select(Submission.id, Submission.method, Submission.status, Evaluation.score)
        .filter_by(phase_id=round_.phase.id, track_id=round_.track.id, is_reference=True)
        .join(Evaluation)
        .where(Evaluation.label_version == round_.label_version)
        .order_by(Submission.id)
    ).all()


def add_quoted(db: Db, actor: Actor, round_: Round, name: str, score: float) -> None:
    actor.require_organiser()
    with db.writing():
        _note_change(db, actor, round_, "reference.added", f"{name}, quoted as {score}")
        db.add(
            QuotedScore(phase_id=round_.phase.id, track_id=round_.track.id, name=name, score=score)
        )


def remove_quoted(db: Db, actor: Actor, round_: Round, quoted_id: int) -> None:
    actor.require_organiser()
    with db.writing():
        if (quoted := db.find(QuotedScore, quoted_id)) not in quoted_scores(db, actor, round_):
            raise NotFound
        _note_change(db, actor, round_, "reference.removed", quoted.name)
        db.delete(quoted)


def quoted_scores(db: Db, actor: Actor, round_: Round) -> Sequence[QuotedScore]:
    actor.require_organiser()
    query = select(QuotedScore).filter_by(phase_id=round_.phase.id, track_id=round_.track.id)
    return db.scalars(query.order_by(QuotedScore.id)).all()


def _note_change(db: Db, actor: Actor, round_: Round, action: str, detail: str) -> None:
    if round_.phase.finalised_at:
        raise Conflict("This phase is final, so its leaderboard can no longer change.")
    record(db, actor, action, f"{round_.label}: {detail}", challenge_id=round_.challenge.id)
