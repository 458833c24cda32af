"""Records who has been shown the full analysis, which ends their ranked attempts on a test set."""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, select

from app.core.site import Db
from app.models.challenges import Round, Track
from app.models.datasets import TestSet
from app.models.labels import Cause, Disclosure

_ON_TEST_SET = select(Disclosure).where(
    Disclosure.user_id.in_(bindparam("users", expanding=True)),
    (Disclosure.test_set_id == bindparam("test_set"))
    | (Disclosure.challenge_id == bindparam("challenge")),
)


def may_see_analysis(db: Db, user_id: int, round_: Round) -> bool:
    """Tells whether it is on record that the user is shown this round's full analysis."""
    disclosures = _disclosures(db, [user_id], round_)
    return any(each.round_id in (None, round_.id) for each in disclosures)


def barring_rank(db: Db, user_ids: Collection[int], round_: Round) -> list[Disclosure]:
    """Lists what these users have been shown that keeps them from a rank in this round."""
    return _barring(_disclosures(db, user_ids, round_), round_)


def count_barred(db: Db, round_: Round) -> int:
    """Counts the participants whom the full analysis keeps from a rank in this round."""
    shown = select(Disclosure).filter_by(test_set_id=round_.test_set_id, challenge_id=None)
    return len({each.user_id for each in _barring(db.scalars(shown).all(), round_)})


def disclose(db: Db, user_ids: Collection[int], round_: Round, cause: Cause) -> list[int]:
    """Records that the users are shown the full analysis, and returns those for whom it is new."""
    round_id = round_.id if cause == "full_feedback" else None
    recorded = {
        each.user_id
        for each in _disclosures(db, user_ids, round_)
        if (each.cause, each.round_id) == (cause, round_id)
    }
    new = [user_id for user_id in user_ids if user_id not in recorded]
    shown = {"test_set_id": round_.test_set.id, "cause": cause, "round_id": round_id}
    db.add_all(Disclosure(user_id=user_id, shown_at=db.now, **shown) for user_id in new)
    return new


def record_former_organiser(db: Db, user_id: int, challenge_id: int | None) -> None:
    """Keeps someone from a rank in a challenge that had test labels while they organised it.

    Without a challenge, the user was an administrator and organised all of them.
    """
    with_labels = select(Track.challenge_id).join(TestSet).distinct()
    if challenge_id is not None:
        with_labels = with_labels.where(Track.challenge_id == challenge_id)
    for each in db.scalars(with_labels).all():
        db.add(Disclosure(user_id=user_id, challenge_id=each, cause="organiser", shown_at=db.now))


def _barring(disclosures: Sequence[Disclosure], round_: Round) -> list[Disclosure]:
    """Leaves out full feedback in its own round, for as long as the phase has that setting."""
    if round_.phase.feedback == "full":
        return [each for each in disclosures if each.round_id != round_.id]
    return list(disclosures)


def _disclosures(db: Db, user_ids: Collection[int], round_: Round) -> Sequence[Disclosure]:
    place = {"test_set": round_.test_set_id, "challenge": round_.challenge.id}
    return db.scalars(_ON_TEST_SET, {"users": list(user_ids), **place}).all()
