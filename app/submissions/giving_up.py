"""Trades one's ranked attempts on a test set for the full analysis."""

from dataclasses import dataclass

from sqlalchemy import select

from app.audit.log import record
from app.challenges.rounds import round_by_id
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.labels.disclosures import barring_rank, disclose
from app.labels.feedback import has_ended, withheld_parts
from app.mail.outbox import queue
from app.models.accounts import User
from app.models.challenges import Round
from app.models.labels import Cause, Evaluation
from app.submissions.attempts import quota_of, team_and_members
from app.submissions.eligibility import rounds_on_same_labels
from app.submissions.receipts import Receipt, own_receipts


@dataclass(frozen=True)
class Price:
    """What seeing a round's full analysis would cost, and what it would bring."""

    gains: list[str]
    # The phases that could still be entered for a rank, each with the attempts left in it.
    attempts: list[tuple[str, int]]
    keeps_rank_here: bool
    has_teammates: bool


def price_of_analysis(db: Db, actor: Actor, round_: Round) -> Price:
    keeps_rank_here = round_.phase.feedback == "full"
    _, members = team_and_members(db, actor.user_id, round_.challenge.id)
    attempts = []
    for each in rounds_on_same_labels(db, round_):
        is_kept = keeps_rank_here and each.id == round_.id
        if is_kept or has_ended(db, each, members) or barring_rank(db, [actor.user_id], each):
            continue
        if left := quota_of(db, actor.user_id, each).left:
            attempts.append((each.phase.name, left))
    return Price(
        _gains(db, _receipts_on_same_labels(db, actor, round_)),
        attempts,
        keeps_rank_here,
        len(members) > 1,
    )


def give_up(db: Db, actor: Actor, round_: Round) -> list[Receipt]:
    """Shows the actor the full analysis, and returns their submissions on the round's test set.

    From then on, what they or a team with them in it submit on that set takes no rank.
    """
    round_id = round_.id
    with db.writing():
        round_ = round_by_id(db, round_id)
        receipts = _receipts_on_same_labels(db, actor, round_)
        if not receipts:
            raise Conflict("You have no submission on this test set, so there is nothing to show.")
        if not any(each.feedback in ("classes", "everything") for each in receipts):
            raise Conflict("The organisers show the analysis only when this phase has closed.")
        if not _gains(db, receipts):
            raise Conflict("Your results already show all there is, so nothing was given up.")
        has_entered = any(each.phase == round_.phase.slug for each in receipts)
        is_offered = has_entered and round_.phase.feedback == "full"
        cause: Cause = "full_feedback" if is_offered else "given_up"
        if disclose(db, [actor.user_id], round_, cause):
            record(db, actor, "analysis.shown", round_.label, challenge_id=round_.challenge.id)
            _tell_teammates(db, actor, round_, cause)
    return _receipts_on_same_labels(db, actor, round_)


def _gains(db: Db, receipts: list[Receipt]) -> list[str]:
    parts = []
    for receipt in receipts:
        stored = select(Evaluation.result).filter_by(
            submission_id=receipt.id, label_version=receipt.label_version
        )
        parts += withheld_parts(db.scalars(stored).one())
    return list(dict.fromkeys(parts))


def _receipts_on_same_labels(db: Db, actor: Actor, round_: Round) -> list[Receipt]:
    rounds = rounds_on_same_labels(db, round_)
    return [receipt for each in rounds for receipt in own_receipts(db, actor, each)]


def _tell_teammates(db: Db, actor: Actor, round_: Round, cause: Cause) -> None:
    challenge = round_.challenge
    _, members = team_and_members(db, actor.user_id, challenge.id)
    where = " in another phase" if cause == "full_feedback" else ""
    body = (
        f"{actor.name} chose to see the full analysis for {round_.track.name}. While they are in "
        f"your team, whatever it submits on that test set{where} is listed without a rank. Your "
        "entries so far keep their ranks."
    )
    teammates = select(User.email).where(User.id.in_(members), User.id != actor.user_id)
    for address in db.scalars(teammates).all():
        subject = f"{challenge.name}: further submissions take no rank"
        queue(db, address, subject, body, f"/c/{challenge.slug}/dashboard", about=actor.id)
