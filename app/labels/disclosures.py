"""Records who has been shown the full analysis, which ends their ranked attempts on a test set."""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, select

from app.challenges.models import Round, Track
from app.core.site import Db
from app.datasets.models import TestSet
from app.labels.models import Cause, Disclosure

_ON_TEST_SET = select(Disclosure).where(
    Disclosure.user_id.in_(bindparam("users", expanding=True)),
    Disclosure.test_set_id == bindparam("test_set"),
)


def may_see_analysis(db: Db, user_id: int, round_: Round) -> bool:
    """Tells whether it is on record that the user is shown this round's full analysis."""
    disclosures = _disclosures(db, [user_id], round_.test_set_id)
    return any(each.round_id in (None, round_.id) for each in disclosures)


def barring_rank(db: Db, user_ids: Collection[int], round_: Round) -> list[Disclosure]:
    """Lists what these users have been shown that keeps them from a rank in this round."""
    return _barring(_disclosures(db, user_ids, round_.test_set_id), round_)


def count_barred(db: Db, round_: Round) -> int:
    """Counts the participants whom the full analysis keeps from a rank in this round."""
    shown = select(Disclosure).filter_by(test_set_id=round_.test_set_id)
    barring = _barring(db.scalars(shown.where(Disclosure.cause != "organiser")).all(), round_)
    return len({each.user_id for each in barring})


def disclose(db: Db, user_ids: Collection[int], round_: Round, cause: Cause) -> list[int]:
    """Records that the users are shown the full analysis, and returns those for whom it is new."""
    round_id = round_.id if cause == "full_feedback" else None
    return _record(db, user_ids, round_.test_set.id, cause, round_id)


def record_former_organiser(db: Db, user_id: int, challenge_id: int | None) -> None:
    """Keeps someone from a rank on the test sets that they had access to as an organiser.

    Without a challenge, the user was an administrator and had access to all.
    """
    test_sets = select(TestSet.id).join(Track)
    if challenge_id is not None:
        test_sets = test_sets.where(Track.challenge_id == challenge_id)
    for test_set_id in db.scalars(test_sets).all():
        _record(db, [user_id], test_set_id, "organiser", None)


def _barring(disclosures: Sequence[Disclosure], round_: Round) -> list[Disclosure]:
    """Leaves out full feedback in its own round, for as long as the phase has that setting."""
    if round_.phase.feedback == "full":
        return [each for each in disclosures if each.round_id != round_.id]
    return list(disclosures)


def _disclosures(
    db: Db, user_ids: Collection[int], test_set_id: int | None
) -> Sequence[Disclosure]:
    return db.scalars(_ON_TEST_SET, {"users": list(user_ids), "test_set": test_set_id}).all()


def _record(
    db: Db, user_ids: Collection[int], test_set_id: int, cause: Cause, round_id: int | None
) -> list[int]:
    recorded = {
        each.user_id
        for each in _disclosures(db, user_ids, test_set_id)
        if (each.cause, each.round_id) == (cause, round_id)
    }
    new = [user_id for user_id in user_ids if user_id not in recorded]
    for user_id in new:
        db.add(
            Disclosure(
                user_id=user_id,
                test_set_id=test_set_id,
                cause=cause,
                round_id=round_id,
                shown_at=db.now,
            )
        )
    return new
