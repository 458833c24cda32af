"""Rehashes every file and rescores every submission."""

import math
from collections.abc import Iterator

from sqlalchemy import bindparam, func, select

from app.core.actor import COMMAND_LINE
from app.core.files import StoredFile, read_file
from app.core.pending_files import failed_deletes
from app.core.site import Db
from app.core.tables import Json
from app.labels.scoring import Evaluator, evaluator
from app.models.challenges import Round
from app.models.datasets import TestSet
from app.models.labels import Evaluation
from app.models.submissions import Attempt, Submission
from app.operations.copying import hash_of
from app.submissions.uploads import load_predictions

_EVALUATIONS = select(Evaluation).filter_by(submission_id=bindparam("id"))


def find_faults(db: Db) -> Iterator[str]:
    yield from _file_faults(db)
    for file in failed_deletes(db, COMMAND_LINE):
        yield f"File {file.key} is erased, but could not be deleted from the store: {file.error}"
    for test_set in db.scalars(select(TestSet)).all():
        yield from _score_faults(db, test_set)
    counted = select(Attempt.id).where(
        Attempt.submission_id == Submission.id, Attempt.user_id == Submission.user_id
    )
    for id_ in db.scalars(select(Submission.id).where(~Submission.is_reference, ~counted.exists())):
        yield f"Submission {id_} is not counted against its sender."


def counts(db: Db) -> tuple[int, int]:
    """Returns the numbers of files and of submissions."""
    files, submissions = (db.scalar(select(func.count(t.id))) for t in (StoredFile, Submission))
    return files or 0, submissions or 0


def _file_faults(db: Db) -> Iterator[str]:
    for key, sha256 in db.execute(select(StoredFile.key, StoredFile.sha256)).all():
        try:
            found = hash_of(read_file(db.site, key))
        except FileNotFoundError:
            if db.scalar(select(StoredFile.id).filter_by(key=key)):
                yield f"File {key} is missing."
        else:
            if found != sha256:
                yield f"File {key} does not have the SHA-256 on record."


def _score_faults(db: Db, test_set: TestSet) -> Iterator[str]:
    evaluators: dict[tuple[int, int | None], Evaluator | None] = {}
    entries = select(Submission.id, Submission.digest, Round.private_part_id).join(Round)
    for id_, digest, part_id in db.execute(
        entries.where(Submission.test_set_id == test_set.id)
    ).all():
        try:
            predictions = load_predictions(db, id_)
        except (ValueError, FileNotFoundError):
            predictions = None
        if not predictions or predictions.digest != digest:
            yield f"Submission {id_}: the stored predictions are damaged."
            continue
        evaluations = db.scalars(_EVALUATIONS, {"id": id_}).all()
        if not evaluations:
            yield f"Submission {id_} has no score."
        for number in sorted({each.label_version for each in evaluations}):
            if (number, part_id) not in evaluators:
                try:
                    evaluators[number, part_id] = evaluator(db, test_set.id, number, part_id)
                except (ValueError, KeyError):
                    evaluators[number, part_id] = None
                    yield f"Test set {test_set.id}: label version {number} is damaged."
            if evaluate := evaluators[number, part_id]:
                kept = [each for each in evaluations if each.label_version == number]
                for fault in _differences(kept, evaluate(predictions)):
                    yield f"Submission {id_}, label version {number}: {fault}."


def _differences(on_record: list[Evaluation], scored_now: list[Evaluation]) -> Iterator[str]:
    by_part = {each.part: each for each in on_record}
    for fresh in scored_now:
        if not (kept := by_part.get(fresh.part)):
            yield f"its {fresh.part} score is missing"
        elif not _agree(kept, fresh):
            yield (
                f"the scores on record (overall {kept.score}) differ from a fresh scoring "
                f"({fresh.score})"
            )


def _agree(kept: Evaluation, fresh: Evaluation) -> bool:
    """Compares every number on record. Another machine may round the last digit differently."""
    # A final ranking may still hold the 0 that version 2.0 gave in place of no score.
    ours, theirs = (
        {"": each.score or 0.0} | dict(_numbers_in(each.result["partitions"]))
        for each in (kept, fresh)
    )
    # A newer version may report more than was recorded.
    return all(place in theirs and _is_close(value, theirs[place]) for place, value in ours.items())


def _is_close(ours: float | None, theirs: float | None) -> bool:
    if ours is None or theirs is None:
        return ours is theirs
    return math.isclose(ours, theirs, abs_tol=1e-12)


def _numbers_in(part: Json, place: str = "") -> Iterator[tuple[str, float | None]]:
    """Yields single numbers only: the lists of intervals are drawn at random."""
    for key, value in part.items():
        if isinstance(value, dict):
            yield from _numbers_in(value, f"{place}/{key}")
        elif value is None or isinstance(value, int | float):
            yield f"{place}/{key}", value
