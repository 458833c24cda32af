"""Counts how often one entrant can be scored on the labels that rank in a round."""

from collections.abc import Sequence

from sqlalchemy import select

from app.core.site import Db
from app.labels.hidden import truth_under
from app.labels.probing import numbers_shown, safe_numbers
from app.labels.same_items import shares_items
from app.models.challenges import CHOICES, Round
from app.models.datasets import PrivatePart


def rounds_on_same_labels(db: Db, round_: Round) -> list[Round]:
    """Lists the other rounds on the same labels, in any challenge, that open before it ends."""
    rules, end = round_.track.rules, round_.phase.closes_at
    others = select(Round).where(Round.id != round_.id, Round.test_set_id.is_not(None))
    return [
        other
        for other in db.scalars(others.order_by(Round.id)).all()
        if (not end or other.phase.opens_at < end)
        and (other.track.rules.values, other.track.rules.unit) == (rules.values, rules.unit)
        and shares_items(db, other.test_set.id, round_.test_set)
    ]


def needs_private_part(db: Db, round_: Round, earlier: Sequence[Round]) -> bool:
    """Tells whether a round has a private part by default.

    Where no phase has more attempts than there are choices, a private part would protect nothing.
    """
    if any(other.private_part_id for other in earlier):
        return True
    rounds = [round_, *earlier]
    has_many = any(each.phase.attempts > CHOICES for each in rounds)
    return has_many and _is_too_much(db, round_, {each: each.phase.attempts for each in rounds})


def probing_attempts(db: Db, round_: Round) -> int:
    """Counts the attempts with which a round's ranking can be probed, or gives 0 if it is safe."""
    if not round_.loaded_set:
        return 0
    attempts = {
        each: _touches(db, each, round_) for each in [round_, *rounds_on_same_labels(db, round_)]
    }
    total = sum(attempts.values())
    return total if total > CHOICES and _is_too_much(db, round_, attempts) else 0


def _touches(db: Db, source: Round, ranked: Round) -> int:
    """Counts the scores shown in one round that reveal something of another's ranking labels."""
    ids = source.private_part_id, ranked.private_part_id
    if not (ids[0] and ids[1]):
        return source.phase.attempts
    if (
        ids[0] == ids[1]
        or db.find(PrivatePart, ids[0]).videos == db.find(PrivatePart, ids[1]).videos
    ):
        return min(source.phase.attempts, CHOICES)
    return source.phase.attempts


def _is_too_much(db: Db, round_: Round, attempts: dict[Round, int]) -> bool:
    truth = truth_under(db, round_.test_set.id, round_.label_version)
    # Once a phase has closed, it shows scores by class whatever its feedback was.
    least = numbers_shown(truth, "rationed")
    shown = sum(
        count * max(numbers_shown(truth, each.phase.feedback), 0 if each is round_ else least)
        for each, count in attempts.items()
    )
    share_that_ranks = 0.5 if round_.private_part_id else 1
    return shown > share_that_ranks * safe_numbers(truth)
