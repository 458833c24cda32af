"""Decides which rounds have a public and a private part."""

from sqlalchemy import delete, select

from app.challenges.rounds import has_submissions, rounds_of, update_rounds
from app.core.actor import COMMAND_LINE
from app.core.site import Db
from app.labels.exposure import needs_private_part, rounds_on_same_labels
from app.labels.parts import ensure_private_part, private_part_of
from app.labels.scoring import evaluator
from app.models.challenges import CHOICES, Challenge, Phase, Round
from app.models.datasets import PrivatePart
from app.models.labels import Evaluation
from app.models.submissions import Submission
from app.submissions.recording import insert_evaluations
from app.submissions.uploads import load_predictions


def settle_rounds(db: Db, challenge: Challenge) -> None:
    """Brings the rounds and their parts up to date, after a change to a phase or a test set.

    A round in which somebody has spent an attempt stays as it is.
    """
    update_rounds(db, challenge)
    for round_ in rounds_of(db, COMMAND_LINE, challenge.slug):
        if round_.phase.finalised_at or is_entered(db, round_):
            continue
        part = _wanted_part(db, round_)
        if (part_id := part.id if part else None) != round_.private_part_id:
            round_.private_part_id = part_id
            _score_references_anew(db, round_)


def is_entered(db: Db, round_: Round) -> bool:
    return has_submissions(db, (Round.id == round_.id) & ~Submission.is_reference)


def _wanted_part(db: Db, round_: Round) -> PrivatePart | None:
    setting = round_.phase.private_part
    if setting == "off" or not round_.loaded_set:
        return None
    stored = private_part_of(db, round_.test_set)
    is_asked_for = setting == "on" or bool(stored and stored.is_given)
    if not (is_asked_for or _any_round_has_many_attempts_or_parts(db)):
        return None  # which saves comparing labels
    earlier = rounds_on_same_labels(db, round_)
    if is_asked_for or needs_private_part(db, round_, earlier):
        return ensure_private_part(db, round_.test_set, [each.test_set for each in earlier])
    return None


def _any_round_has_many_attempts_or_parts(db: Db) -> bool:
    found = (Phase.attempts > CHOICES) | Round.private_part_id.is_not(None)
    return bool(db.scalar(select(Round.id).join(Round.phase).where(found).limit(1)))


def _score_references_anew(db: Db, round_: Round) -> None:
    for id_ in db.scalars(select(Submission.id).filter_by(round_id=round_.id)).all():
        evaluate = evaluator(db, round_.test_set.id, round_.label_version, round_.private_part_id)
        db.execute(delete(Evaluation).filter_by(submission_id=id_))
        insert_evaluations(db, {id_: evaluate(load_predictions(db, id_))})
