"""Scores predictions and writes them down, for an entrant's attempt or an organiser's baseline."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import scorer
from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.labels.scoring import evaluator
from app.models.challenges import Round
from app.models.labels import Evaluation
from app.models.submissions import Submission
from app.submissions.details import Details
from app.submissions.metric_versions import require_unchanged_metric
from app.submissions.uploads import StoredUpload


@contextmanager
def scored_transaction(
    db: Db, round_: Round, predictions: scorer.Predictions
) -> Iterator[tuple[Round, list[Evaluation]]]:
    """Scores first, then opens a write transaction in which those labels are still in force.

    If they changed in between, it lets go of the lock and scores again.
    """
    round_id = round_.id
    while True:
        if predictions.manifest.digest != round_.test_set.manifest_digest:
            raise Conflict("The test set changed while you were uploading. Upload the file again.")
        labels = _labels_of(round_)
        evaluations = evaluator(db, *labels)(predictions)
        if predictions.rules.own_metrics:
            require_unchanged_metric(db, round_)
        with db.writing():
            round_ = round_by_id(db, round_id)
            if _labels_of(round_) == labels:
                yield round_, evaluations
                return


def _labels_of(round_: Round) -> tuple[int, int, int | None]:
    return round_.test_set.id, round_.label_version, round_.private_part_id


def insert_submission(
    db: Db,
    actor: Actor,
    round_: Round,
    upload: StoredUpload,
    evaluations: list[Evaluation],
    details: Details,
    **columns: object,
) -> Submission:
    """Adds a submission with its scores. `columns` say whose attempt or baseline it is."""
    submission = Submission(
        round_id=round_.id,
        test_set_id=round_.test_set.id,
        user_id=actor.user_id,
        status="active",
        status_reason="",
        file_size=upload.file.size,
        sha256=upload.file.sha256,
        labels_digest=upload.labels_digest,
        **columns,
        **upload.insert_files(db),
        **details.model_dump(include=set(Details.model_fields)),
    )
    insert_evaluations(db, {db.insert_directly(submission).id: evaluations})
    return submission


def insert_evaluations(db: Db, by_submission: Mapping[int, list[Evaluation]]) -> None:
    rows = []
    for submission_id, evaluations in by_submission.items():
        for evaluation in evaluations:
            evaluation.submission_id = submission_id
            rows.append(evaluation)
    db.insert_all_directly(rows)
