"""Records who could see the full analysis, which ends their ranked attempts on those labels."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import Executable, Integer, bindparam, literal, null, select, union_all

from app.core.site import Db
from app.labels.same_items import shares_items
from app.models.accounts import Organiser
from app.models.challenges import Round, Track
from app.models.datasets import TestSet
from app.models.labels import Cause, Disclosure

_RECORDS = select(
    Disclosure.user_id,
    Disclosure.cause,
    Disclosure.round_id,
    Disclosure.test_set_id,
    Disclosure.challenge_id,
)
_ROLES = select(Organiser.user_id, literal("organiser"), null(), null(), Organiser.challenge_id)
_USERS = bindparam("users", type_=Integer, expanding=True)
_OF_USERS: Executable = union_all(
    _RECORDS.where(Disclosure.user_id.in_(_USERS)), _ROLES.where(Organiser.user_id.in_(_USERS))
)


class Seen(NamedTuple):
    """A record that someone could see the full analysis of a test set, or of a whole challenge."""

    user_id: int
    cause: Cause
    round_id: int | None
    test_set_id: int | None
    challenge_id: int | None = None

    def shows(self, round_: Round) -> bool:
        """Tells whether this lets the user see the full analysis in a round."""
        if self.challenge_id:
            return self.challenge_id == round_.challenge.id
        if self.cause == "public_part" and not round_.private_part_id:
            return False
        return self.test_set_id == round_.test_set_id and self.round_id in (None, round_.id)

    def ends_ranking(self, round_: Round) -> bool:
        """Tells whether this ends the user's ranked attempts in a round on the same labels.

        There are two exceptions. The analysis of a public part costs no rank where that set's
        private part ranks. Full feedback costs none in its own round, while the phase offers it.
        """
        if self.cause == "public_part":
            return not self.shows(round_)
        return self.round_id != round_.id or round_.phase.feedback != "full"


def seen_at_no_cost(user_id: int, round_: Round) -> Seen:
    """Gives the record for an analysis that leaves the round's ranks alone."""
    if round_.private_part_id:
        return Seen(user_id, "public_part", None, round_.test_set_id)
    return Seen(user_id, "full_feedback", round_.id, round_.test_set_id)


def seen_by(db: Db, user_ids: Collection[int], round_: Round) -> list[Seen]:
    """Lists what these users could see of this round's labels, in any test set or challenge."""
    return _about(db, db.connection().execute(_OF_USERS, {"users": list(user_ids)}).all(), round_)


def count_unranked(db: Db, round_: Round) -> int:
    """Counts the people whom the full analysis keeps from a rank in this round."""
    records = db.execute(_RECORDS.where(Disclosure.challenge_id.is_(None))).all()
    return len({each.user_id for each in _about(db, records, round_) if each.ends_ranking(round_)})


def disclose(db: Db, known: list[Seen], shown: Iterable[Seen]) -> list[Seen]:
    """Records what is shown and not yet known, and returns that."""
    new = [each for each in shown if each not in known]
    db.add_all(Disclosure(shown_at=db.now, **each._asdict()) for each in new)
    return new


def record_former_organiser(db: Db, user_id: int, challenge_id: int | None) -> None:
    """Keeps someone from a rank in a challenge that had test labels while they organised it.

    Without a challenge, the user was an administrator and organised all of them.
    """
    with_labels = select(Track.challenge_id).join(TestSet).distinct()
    if challenge_id is not None:
        with_labels = with_labels.where(Track.challenge_id == challenge_id)
    challenges = db.scalars(with_labels).all()
    disclose(db, [], [Seen(user_id, "organiser", None, None, each) for each in challenges])


def _about(db: Db, rows: Iterable[Any], round_: Round) -> list[Seen]:
    """Picks the records that concern some of the round's labelled items."""

    def concerns_round(test_set_id: int | None, challenge_id: int | None) -> bool:
        if challenge_id == round_.challenge.id:
            return True
        sets = select(TestSet.id).join(Track).where(Track.challenge_id == challenge_id)
        seen_sets = [test_set_id] if test_set_id else db.scalars(sets).all()
        ours = round_.loaded_set
        return bool(ours and any(shares_items(db, each, ours) for each in seen_sets))

    records = [Seen(*row) for row in rows]
    places = {(each.test_set_id, each.challenge_id) for each in records}
    concerned = {place for place in places if concerns_round(*place)}
    return [each for each in records if (each.test_set_id, each.challenge_id) in concerned]
