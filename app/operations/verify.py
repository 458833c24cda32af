"""Rehashes every file and rescores every submission."""

import hashlib
from collections.abc import Iterator

from sqlalchemy import func, select

import scorer
from app.core.files import StoredFile
from app.core.site import Db
from app.datasets.models import TestSet
from app.datasets.rounds import manifest_of
from app.evaluation.scoring import Evaluation, evaluator
from app.submissions.models import Attempt, Submission


def find_faults(db: Db) -> Iterator[str]:
    yield from _file_faults(db)
    for test_set in db.scalars(select(TestSet)).all():
        yield from _score_faults(db, test_set)
    counted = select(Attempt.id).where(
        Attempt.submission_id == Submission.id, Attempt.user_id == Submission.user_id
    )
    for id_ in db.scalars(select(Submission.id).where(~Submission.is_reference, ~counted.exists())):
        yield f"Submission {id_} is not counted against its sender."


def counts(db: Db) -> tuple[int, int]:
    """Of files and of submissions."""
    files, submissions = (db.scalar(select(func.count(t.id))) for t in (StoredFile, Submission))
    return files or 0, submissions or 0


def _file_faults(db: Db) -> Iterator[str]:
    for key, sha256 in db.execute(select(StoredFile.key, StoredFile.sha256)).all():
        digest = hashlib.sha256()
        try:
            for chunk in db.site.store.read(key):
                digest.update(chunk)
        except FileNotFoundError:
            if db.scalar(select(StoredFile.id).filter_by(key=key)):
                yield f"File {key} is missing."
        else:
            if digest.hexdigest() != sha256:
                yield f"File {key} does not have the SHA-256 on record."


def _score_faults(db: Db, test_set: TestSet) -> Iterator[str]:
    manifest, evaluators = manifest_of(db, test_set), {}
    for id_ in db.scalars(select(Submission.id).filter_by(test_set_id=test_set.id)).all():
        stored = select(Submission.predictions, Submission.digest).filter_by(id=id_)
        content, digest = db.execute(stored).one()
        try:
            predictions = scorer.Predictions.from_bytes(manifest, content)
        except ValueError:
            predictions = None
        if not predictions or predictions.digest != digest:
            yield f"Submission {id_}: the stored predictions are damaged."
            continue
        evaluations = db.scalars(select(Evaluation).filter_by(submission_id=id_)).all()
        if not evaluations:
            yield f"Submission {id_} has no score."
        for kept in evaluations:
            if kept.label_version not in evaluators:
                evaluators[kept.label_version] = evaluator(db, test_set.id, kept.label_version)
            fresh = evaluators[kept.label_version](predictions)
            if _scores_in(fresh) != _scores_in(kept):
                yield (
                    f"Submission {id_}, label version {kept.label_version}: the scores on record "
                    f"(overall {kept.score}) differ from a fresh scoring ({fresh.score})."
                )


def _scores_in(evaluation: Evaluation) -> list[float | None]:
    partitions = evaluation.result["partitions"].values()
    by_class = [found["score"] for each in partitions for found in each["classes"].values()]
    return [evaluation.score, evaluation.result["score"], *by_class]
