"""Whether a submission can take a rank. Nobody has both that and the full analysis."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import select

from app.challenges.rounds import rounds_of
from app.core.actor import COMMAND_LINE
from app.core.site import Db
from app.labels.disclosures import barring_rank, disclose
from app.labels.feedback import has_ended
from app.models.accounts import User
from app.models.challenges import Challenge, Round
from app.models.labels import Cause, Disclosure
from app.submissions.attempts import Quota

Unranked = Literal["analysis", "organiser"]

_LAST_ATTEMPT = (
    "This is your last attempt, so it brings the full analysis. Anything that you submit on this "
    "test set after it, say with an extra attempt or in a later phase, is listed without a rank."
)
_FULL_FEEDBACK = (
    "This phase shows the full analysis at once. Anything that you submit on the same test set "
    "in another phase is then listed without a rank."
)


@dataclass(frozen=True)
class Eligibility:
    """What someone must know before their next submission in a round."""

    unranked: Unranked | None = None
    notice: str = ""
    # Whether it is unranked although the sender never chose to give their attempts up.
    needs_consent: bool = False


def eligibility_of(db: Db, user_id: int, round_: Round, quota: Quota) -> Eligibility:
    """Says whether the user's next submission takes a rank, and what it would cost them later."""
    barring = barring_rank(db, quota.members, round_)
    if not barring:
        notices = {"last_attempt": _LAST_ATTEMPT, "full_feedback": _FULL_FEEDBACK}
        return Eligibility(notice=notices.get(_cause_of_disclosure(db, round_, quota) or "", ""))
    own = [each for each in barring if each.user_id == user_id]
    who = "you have" if own else _names(db, barring)
    causes = {each.cause for each in own or barring}
    if "organiser" in causes:
        unranked: Unranked = "organiser"
        reason = f"{who} been an organiser of this challenge"
    else:
        unranked, reason = "analysis", f"{who} been shown the full analysis on this test set"
    notice = (
        f"This submission will be scored and listed without a rank, because {reason}. "
        "It costs an attempt, and earlier entries keep their ranks."
    )
    return Eligibility(unranked, notice, all(each.cause != "given_up" for each in own))


def record_disclosure(db: Db, round_: Round, quota: Quota) -> None:
    """Records it if the attempt just spent brings the full analysis. `quota` is from before."""
    if cause := _cause_of_disclosure(db, round_, quota):
        disclose(db, quota.members, round_, cause)


def joining_notice(db: Db, challenge: Challenge, member_ids: Collection[int]) -> str:
    """Warns of the rounds still to come in which a team of these users would take no rank."""
    sentences = [
        f"In {round_.track.name}, {round_.phase.name}, the team's new submissions are listed "
        f"without a rank, because {_names(db, barring)} seen the full analysis on that test set."
        for round_ in rounds_of(db, COMMAND_LINE, challenge.slug)
        if not has_ended(db, round_, member_ids)
        and (barring := barring_rank(db, member_ids, round_))
    ]
    return " ".join(sentences)


def rounds_on_same_labels(db: Db, round_: Round) -> list[Round]:
    """Lists the rounds that are scored on this round's test set, itself included."""
    rounds = rounds_of(db, COMMAND_LINE, round_.challenge.slug)
    return [each for each in rounds if each.test_set_id == round_.test_set_id]


def _cause_of_disclosure(db: Db, round_: Round, quota: Quota) -> Cause | None:
    """Gives the reason why the next attempt would bring the full analysis unasked, if any."""
    phase = round_.phase
    if phase.feedback == "full":
        return "full_feedback"
    if phase.feedback != "rationed" or phase.closes_at or quota.left != 1:
        return None
    others = [each for each in rounds_on_same_labels(db, round_) if each.id != round_.id]
    return "last_attempt" if all(has_ended(db, each, quota.members) for each in others) else None


def _names(db: Db, disclosures: list[Disclosure]) -> str:
    """Names the people, with the verb that fits: "A has" or "A and B have"."""
    named = select(User.name).where(User.id.in_({each.user_id for each in disclosures}))
    names = db.scalars(named.order_by(User.id)).all()
    return f"{' and '.join(names)} {'has' if len(names) == 1 else 'have'}"
