"""Spends an attempt. Slow work comes first; all that decides happens in one short transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import scorer
from app.audit.log import record
from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import Conflict, Invalid
from app.core.site import Db
from app.core.throttle import Throttle
from app.datasets.manifests import manifest_of
from app.eula.gate import require_approval
from app.models.challenges import Round
from app.models.labels import Evaluation
from app.models.submissions import Grant
from app.submissions.admission import require_attempt
from app.submissions.attempts import Quota, charge, quota_of
from app.submissions.checking import read_uploads
from app.submissions.details import Consent, Details
from app.submissions.eligibility import eligibility_of, record_disclosure
from app.submissions.pooling import pool
from app.submissions.receipts import Receipt, own_receipt
from app.submissions.recording import insert_submission, scored_transaction
from app.submissions.uploads import StoredUpload, storing_upload

# Apart from the checks' limit, so that many checks cannot block a submission at the deadline.
_UNSCORED_UPLOADS = Throttle("uploads that scored nothing", limit=120, minutes=1)
_NO_CONSENT = Consent()


@dataclass(frozen=True)
class Outcome:
    receipt: Receipt
    is_new: bool


def submit(
    db: Db,
    actor: Actor,
    round_: Round,
    uploads: Sequence[scorer.Upload],
    details: Details,
    received_at: datetime,
    consent: Consent = _NO_CONSENT,
) -> Outcome:
    """Checks, scores and stores an upload in one go."""
    # The round was read before the upload, during which its deadline may have been extended.
    round_id = round_.id
    db.expire_all()
    round_ = round_by_id(db, round_id)
    require_approval(db, actor, round_.challenge)
    round_.require_released(received_at)
    _UNSCORED_UPLOADS.require_room(db, actor.user_id)
    try:
        predictions = read_uploads(manifest_of(db, round_.test_set), uploads)
        quota = admit(db, actor, round_, predictions.digest, received_at)
        submission_id, is_new = quota.earlier_with(predictions.digest), False
        if not submission_id:
            require_accepted(predictions.suspicions, consent.accept_suspicions)
            with (
                storing_upload(db, uploads, predictions) as upload,
                scored_transaction(db, round_, predictions) as (round_, evaluation),
            ):
                submission_id, is_new = spend_attempt(
                    db, actor, round_, upload, evaluation, details, received_at, consent
                )
    except (scorer.Refused, Conflict, Invalid):
        _UNSCORED_UPLOADS.count(db, actor.user_id)
        if not quota_of(db, actor.user_id, round_, received_at).is_extended:
            round_.require_open(received_at)  # fixing the file would not help, so say this first
        raise
    if not is_new:
        _UNSCORED_UPLOADS.count(db, actor.user_id)
    return Outcome(own_receipt(db, actor, round_, submission_id), is_new)


def admit(db: Db, actor: Actor, round_: Round, digest: str, received_at: datetime) -> Quota:
    """Returns the actor's quota, if they have an attempt or these predictions need none."""
    quota = quota_of(db, actor.user_id, round_, received_at)
    # A repeat is let in whatever the time: a retry after a lost reply may well arrive late.
    if not quota.earlier_with(digest):
        require_attempt(db, actor, round_, quota)
    return quota


def require_accepted(suspicions: Sequence[str], is_accepted: bool) -> None:
    if suspicions and not is_accepted:
        raise Invalid(
            f"{' '.join(suspicions)} No attempt was spent. Correct the file, or accept this "
            "warning if the file is as you meant it.",
            "accept_suspicions",
        )


def spend_attempt(
    db: Db,
    actor: Actor,
    round_: Round,
    upload: StoredUpload,
    evaluation: Evaluation,
    details: Details,
    received_at: datetime,
    consent: Consent,
) -> tuple[int, bool]:
    """Charges every member and writes the submission down, inside `scored_transaction`.

    Returns its id, and whether it is new: the same predictions may have come in meanwhile.
    """
    require_approval(db, actor, round_.challenge)
    quota = admit(db, actor, round_, upload.digest, received_at)
    if earlier := quota.earlier_with(upload.digest):
        return earlier, False
    if quota.team_id:
        # A team formed after a deadline may have been over the limit when the phase reopened.
        pool(db, round_, quota.team_id, quota.members, received_at)
        quota = quota_of(db, actor.user_id, round_, received_at)
        require_attempt(db, actor, round_, quota)
    eligibility = eligibility_of(db, actor.user_id, round_, quota)
    if eligibility.needs_consent and not consent.accept_unranked:
        raise Conflict(
            f"{eligibility.notice} Nothing is spent yet. To go ahead, accept that it is unranked "
            "(in the API, with accept_unranked)."
        )
    submission = insert_submission(db, actor, round_, upload, evaluation, details, received_at)
    submission.attempt, submission.unranked = len(quota.spent) + 1, eligibility.unranked
    submission.team_id, submission.made_by_team = quota.team_id, bool(quota.team_id)
    for member in quota.members:
        charge(db, round_, member, submission.id, submission.attempt)
    if quota.is_extended:
        db.find(Grant, quota.extensions[0].grant_id).submission_id = submission.id
    record_disclosure(db, round_, quota)
    detail = f"#{submission.id}, {round_.label}, attempt {submission.attempt}"
    record(db, actor, "submission.scored", detail, challenge_id=round_.challenge.id)
    return submission.id, True
