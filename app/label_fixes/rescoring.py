"""Scores a test set's submissions under a label version that is not in force yet."""

from functools import cache, partial

from sqlalchemy import ColumnElement, Select, exists, select

from app.core.actor import Actor
from app.core.errors import Conflict, NotFound
from app.core.progress import Progress, reported, unreported
from app.core.site import Db
from app.datasets.manifests import manifest_of
from app.labels.scoring import evaluator, version_manifest
from app.labels.versions import LabelFix
from app.models.challenges import Challenge, Phase, Round, Track
from app.models.datasets import TestSet
from app.models.labels import Evaluation
from app.models.submissions import Submission
from app.submissions.recording import insert_evaluations
from app.submissions.uploads import load_predictions

# Evaluations are stored whenever this many cells have been scored, so a kill loses little.
_CELLS_PER_COMMIT = 20_000_000
_MOST_PER_COMMIT = 250
# A score is stored for each video too. This extra weight keeps commits small with many videos.
_CELLS_PER_VIDEO = 250
# Unsaved evaluations, by the ids of their submission and of the private part.
_Scored = dict[tuple[int, int | None], list[Evaluation]]


def test_set_of(db: Db, actor: Actor, challenge: Challenge, fix: LabelFix) -> TestSet:
    """Finds the fix's test set, and checks that the actor may decide on it and that it fits."""
    actor.require_organiser(challenge.id)
    test_set = db.find(TestSet, fix.test_set_id)
    if db.find(Track, test_set.track_id).challenge_id != challenge.id:
        raise NotFound
    if version_manifest(db, test_set.id, fix.number).digest != test_set.manifest_digest:
        raise Conflict("This label version is for other videos than the test set has now.")
    return test_set


def rescorable(test_set_id: int) -> Select[int]:
    """Selects the ids of a test set's submissions outside final phases."""
    return (
        select(Submission.id)
        .join(Round, Round.id == Submission.round_id)
        .join(Round.phase)
        .where(Submission.test_set_id == test_set_id, Phase.finalised_at.is_(None))
    )


def unscored(db: Db, fix: LabelFix, *among: ColumnElement[bool]) -> dict[int, int | None]:
    """Finds the submissions without a score under a version, each with its private part's id."""
    is_scored = exists().where(
        Evaluation.submission_id == Submission.id, Evaluation.label_version == fix.number
    )
    lacking = (
        rescorable(fix.test_set_id).add_columns(Round.private_part_id).where(~is_scored, *among)
    )
    return {row.id: row.private_part_id for row in db.execute(lacking.order_by(Submission.id))}


def score_under(
    db: Db, actor: Actor, challenge: Challenge, fix: LabelFix, progress: Progress = unreported
) -> None:
    """Gives every submission a score under this version, which nobody sees until it is in force.

    One submission is in memory at a time, and none is scored twice, so the work can be taken up
    again. Scoring happens outside the write lock, and uploads carry on meanwhile.
    """
    test_set = test_set_of(db, actor, challenge, fix)
    manifest = manifest_of(db, test_set)
    cells = manifest.bounds[-1] * len(manifest.rules.classes)
    cells += _CELLS_PER_VIDEO * len(manifest.videos)
    per_commit = min(_MOST_PER_COMMIT, max(1, _CELLS_PER_COMMIT // cells))
    evaluator_for = cache(partial(evaluator, db, fix.test_set_id, fix.number))
    scored: _Scored = {}
    lacking = list(unscored(db, fix).items())
    for id_, part_id in reported(lacking, "Scoring the submissions", progress):
        scored[id_, part_id] = evaluator_for(part_id)(load_predictions(db, id_))
        if len(scored) == per_commit:
            _store(db, fix, scored)
            scored = {}
    if scored:
        _store(db, fix, scored)


def _store(db: Db, fix: LabelFix, scored: _Scored) -> None:
    """Adds the evaluations that another process has not added meanwhile."""
    among = Submission.id.in_([id_ for id_, _ in scored])
    with db.writing():
        lacking = sorted(scored.keys() & unscored(db, fix, among).items())
        insert_evaluations(db, {id_: scored[id_, part_id] for id_, part_id in lacking})
