"""Spends an attempt. Slow work comes first; all that decides happens in one short transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import scorer
from app.audit.log import record
from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import Conflict, Forbidden, Invalid
from app.core.site import Db
from app.core.throttle import Throttle
from app.datasets.manifests import manifest_of
from app.eula.gate import require_approval
from app.labels.disclosures import disclose, seen_at_no_cost
from app.models.challenges import Round
from app.models.labels import Evaluation
from app.models.submissions import Attempt, Grant, Submission
from app.submissions.checking import is_large, read_uploads
from app.submissions.choices import update_choices
from app.submissions.confirming import require_as_shown
from app.submissions.details import Consent, Details, continued
from app.submissions.ledger import Spent
from app.submissions.pooling import pool
from app.submissions.receipts import Receipt, new_receipt, receipts_of
from app.submissions.recording import insert_submission, scored_transaction
from app.submissions.retries import receipt_from_earlier_phase
from app.submissions.standing import Standing, standing_of
from app.submissions.uploads import StoredUpload, storing_upload

# Apart from the checks' limit, so that many checks cannot block a submission at the deadline.
UNSCORED_UPLOADS = Throttle("uploads that scored nothing", limit=120, minutes=1)
_NO_CONSENT = Consent()


@dataclass(frozen=True)
class Outcome:
    receipt: Receipt
    is_new: bool


@dataclass(frozen=True)
class Sending:
    """What comes with the predictions."""

    details: Details
    consent: Consent
    received_at: datetime
    # The likely slips that the check found in them.
    suspicions: Sequence[str]
    # The draft that is confirmed, and the key of the consequences that its page showed.
    draft_id: int | None = None
    shown: str = ""


def submit(
    db: Db,
    actor: Actor,
    round_: Round,
    uploads: Sequence[scorer.Upload],
    details: Details,
    received_at: datetime,
    consent: Consent = _NO_CONSENT,
    is_phase_named: bool = True,
) -> Outcome:
    """Checks, scores and stores an upload in one go.

    Unless the caller named the phase, predictions that were scored in an earlier one get that
    result: they are taken for a retry that arrived after the deadline.
    """
    round_id = round_.id
    UNSCORED_UPLOADS.require_room(db, actor.user_id)
    try:
        predictions = read_uploads(manifest_of(db, round_.test_set), uploads)
        sending = Sending(details, consent, received_at, predictions.suspicions)
        digest, earlier = predictions.digest, None
        if not is_phase_named:
            earlier = receipt_from_earlier_phase(db, actor, round_, digest)
        if not earlier and is_large(db, round_):
            # Storing and scoring it takes so long that it pays to check the attempt first.
            standing = standing_of(db, actor, _read_again(db, round_id), received_at)
            earlier = admit(db, actor, standing, digest, sending)
        if earlier:
            outcome = Outcome(earlier, is_new=False)
        else:
            with (
                storing_upload(db, uploads, predictions) as upload,
                scored_transaction(db, round_, predictions) as (round_, evaluations),
            ):
                outcome = spend_attempt(db, actor, round_, upload, evaluations, sending)
    except (scorer.Refused, Conflict, Forbidden, Invalid):
        UNSCORED_UPLOADS.count(db, actor.user_id)
        standing = standing_of(db, actor, _read_again(db, round_id), received_at)
        if refusal := standing.exclusion or standing.closure:
            raise refusal from None  # fixing the file would not help, so say this first
        raise
    if not outcome.is_new:
        UNSCORED_UPLOADS.count(db, actor.user_id)
    return outcome


def admit(
    db: Db, actor: Actor, standing: Standing, digest: str, sending: Sending
) -> Receipt | None:
    """Returns the receipt if these predictions were scored before, or else requires an attempt."""
    if actor.previews(standing.round.challenge.id):
        require_approval(db, actor, standing.round.challenge)
    # A repeat is let in whatever the time: a retry after a lost reply may well arrive late.
    if not standing.exclusion and (earlier := standing.earlier_with(digest)):
        return receipts_of(db, actor, standing, [earlier])[0]
    if standing.refusal:
        raise standing.refusal
    if sending.suspicions and not sending.consent.accept_suspicions:
        raise Invalid(
            f"{' '.join(sending.suspicions)} No attempt was spent. Correct the file, or accept "
            "this warning if the file is as you meant it.",
            "accept_suspicions",
        )
    was_asked = require_as_shown(actor, standing.consequences, sending.shown)
    if standing.needs_consent and not (sending.consent.accept_unranked or was_asked):
        raise Conflict(
            f"{standing.notice} Nothing is spent yet. To go ahead, accept that it is unranked "
            "(in the API, with accept_unranked)."
        )
    return None


def spend_attempt(
    db: Db,
    actor: Actor,
    round_: Round,
    upload: StoredUpload,
    evaluations: list[Evaluation],
    sending: Sending,
) -> Outcome:
    """Charges every member and writes the submission down, inside `scored_transaction`."""
    standing = standing_of(db, actor, round_, sending.received_at)
    if earlier := admit(db, actor, standing, upload.digest, sending):
        return Outcome(earlier, is_new=False)
    team_id, members = standing.entrant.team_id, set(standing.entrant.members)
    if team_id:
        pool(db, standing)  # a team that formed after the deadline has not pooled this round
    details = sending.details
    if standing.readable:
        details = continued(details, db.find(Submission, standing.readable[-1].id))
    number, grant = len(standing.spent) + 1, standing.next_grant
    submission = insert_submission(
        db,
        actor,
        round_,
        upload,
        evaluations,
        details,
        received_at=sending.received_at,
        attempt=number,
        unranked=standing.unranked,
        choice=standing.next_choice,
        team_id=team_id,
        made_by_team=bool(team_id),
        draft_id=sending.draft_id,
    )
    place = {"round_id": round_.id, "number": number, "submission_id": submission.id}
    for member in members:
        db.insert_directly(Attempt(user_id=member, **place))
    if grant:
        db.find(Grant, grant.id).submission_id = submission.id
    changes = update_choices(db, round_, actor.user_id, team_id, standing.at)
    submission.choice = changes.get(submission.id, submission.choice)
    seen = []
    if round_.phase.feedback == "full":
        shown = (seen_at_no_cost(member, round_) for member in members)
        seen = disclose(db, standing.seen, shown)
    detail = f"#{submission.id}, {round_.label}, attempt {number}"
    record(db, actor, "submission.scored", detail, challenge_id=round_.challenge.id)
    spent = Spent(
        submission.id,
        actor.user_id,
        upload.digest,
        standing.at,
        submission.choice,
        bool(grant),
        members,
        members,
    )
    receipt = new_receipt(actor, standing.after(spent, seen), submission, *evaluations)
    return Outcome(receipt, is_new=True)


def _read_again(db: Db, round_id: int) -> Round:
    """Reads the round afresh, since its deadline may have been extended during the upload."""
    db.expire_all()
    return round_by_id(db, round_id)
