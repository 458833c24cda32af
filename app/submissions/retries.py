"""Recognises an upload that repeats one from an earlier phase, as a retry over a deadline does."""

from datetime import timedelta

from sqlalchemy import bindparam, select

from app.challenges.catching_up import wait_for_uploads
from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.site import Db
from app.eula.gate import require_reader
from app.models.challenges import Phase, Round
from app.submissions.receipts import Receipt, receipts_of
from app.submissions.standing import standing_of

# For so long after a deadline, the first try may still be waiting for its turn.
_LONGEST_QUEUE = timedelta(minutes=5)
_EARLIER_ROUNDS = (
    select(Round.id)
    .join(Round.phase)
    .where(Round.track_id == bindparam("track"), Round.test_set_id.is_not(None))
    .where(Round.id != bindparam("round"), Phase.opens_at <= bindparam("opens_at"))
    .order_by(Phase.opens_at.desc())
)


def earlier_rounds(db: Db, round_: Round) -> list[Round]:
    """Lists the track's rounds that opened before this one, the latest first."""
    sought = {"track": round_.track_id, "round": round_.id, "opens_at": round_.phase.opens_at}
    return [round_by_id(db, id_) for id_ in db.connection().scalars(_EARLIER_ROUNDS, sought).all()]


def receipt_from_earlier_phase(db: Db, actor: Actor, round_: Round, digest: str) -> Receipt | None:
    """Finds these predictions among the actor's on the same track, unless this round has them."""
    for earlier in earlier_rounds(db, round_):
        closes_at = earlier.phase.closes_at
        if closes_at and closes_at <= db.now < closes_at + _LONGEST_QUEUE:
            wait_for_uploads(db, earlier.phase, closes_at)
        standing = standing_of(db, actor, earlier)
        if submission_id := standing.earlier_with(digest):
            if standing_of(db, actor, round_).earlier_with(digest):
                return None
            require_reader(db, actor, round_.challenge)
            return receipts_of(db, actor, standing, [submission_id])[0]
    return None
