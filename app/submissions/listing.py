"""All submissions, for organisers, with the ones that two entrants share flagged."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import exists, func, select
from sqlalchemy.orm import aliased

from app.core.actor import Actor
from app.core.paging import Page, organised_by, page_of_query, search_clause
from app.core.site import Db
from app.labels.evaluations import IS_SHOWN
from app.models.accounts import User
from app.models.challenges import Challenge, Phase, Round, Track
from app.models.datasets import TestSet
from app.models.labels import Evaluation
from app.models.submissions import Attempt, Submission
from app.models.teams import Team

ENTRANT_NAME = func.coalesce(Submission.fixed_name, Team.name, User.name)

_Twin = aliased(Submission)
_IS_TWIN = (
    (_Twin.labels_digest == Submission.labels_digest)
    & (_Twin.test_set_id == Submission.test_set_id)
    & (_Twin.user_id != Submission.user_id)
    & (func.coalesce(_Twin.team_id, -1) != func.coalesce(Submission.team_id, -2))
    & ~_Twin.is_reference
    & ~Submission.is_reference
)
IS_DUPLICATE = exists().where(_IS_TWIN)
_Private = aliased(Evaluation)
# Beside an `Evaluation`, the same submission's score on the private part. For organisers only.
PRIVATE_SCORE = (
    select(_Private.score)
    .filter_by(submission_id=Evaluation.submission_id, label_version=Evaluation.label_version)
    .filter_by(part="private")
    .scalar_subquery()
    .label("private_score")
)
_SUBMISSIONS = (
    select(
        Submission.id,
        Submission.user_id,
        Submission.attempt,
        Submission.received_at,
        Submission.status,
        Submission.method,
        Submission.is_reference,
        ENTRANT_NAME.label("name"),
        User.email,
        Challenge.name.label("challenge"),
        Phase.name.label("phase"),
        Track.name.label("track"),
        Submission.choice,
        Evaluation.part,
        Evaluation.score,
        PRIVATE_SCORE,
        IS_DUPLICATE.label("is_duplicate"),
    )
    .join(User, User.id == Submission.user_id)
    .outerjoin(Team, Team.id == Submission.team_id)
    .join(Round, Round.id == Submission.round_id)
    .join(Round.phase)
    .join(Round.track)
    .join(Challenge, Challenge.id == Track.challenge_id)
    .join(TestSet, TestSet.id == Submission.test_set_id)
    .join(Evaluation, Evaluation.submission_id == Submission.id)
    .where(IS_SHOWN)
    .order_by(Submission.id.desc())
)


def list_submissions(
    db: Db, actor: Actor, search: str, duplicates: bool, page: int, person: int | None = None
) -> Page:
    """Lists the submissions that match. `person` keeps that user's own and their teams'."""
    columns = (User.name, User.email, Team.name, Submission.method, Challenge.name, Phase.name)
    query = _SUBMISSIONS.where(organised_by(actor, Challenge.id), search_clause(search, *columns))
    if person:
        paid_for = select(Attempt.submission_id).filter_by(user_id=person, is_readable=True)
        query = query.where(Submission.id.in_(paid_for) | (Submission.user_id == person))
    return page_of_query(db, query.where(IS_DUPLICATE) if duplicates else query, page)


def describe_for_organiser(db: Db, actor: Actor, submission_id: int) -> dict[str, Any]:
    """Gives its sender, who sent the same, and every score that it has had."""
    round_ = db.find(Round, db.find(Submission, submission_id).round_id)
    actor.require_organiser(round_.challenge.id)
    evaluations: Sequence[Any] = db.execute(
        select(Evaluation.label_version, Evaluation.part, Evaluation.score)
        .filter_by(submission_id=submission_id)
        .order_by(Evaluation.label_version, Evaluation.id)
    ).all()
    twins = select(_Twin.id).where(Submission.id == submission_id, _IS_TWIN).order_by(_Twin.id)
    return {
        "sender": db.execute(_SUBMISSIONS.where(Submission.id == submission_id)).one(),
        "twins": db.scalars(twins.limit(50)).all(),
        "evaluations": evaluations,
    }
