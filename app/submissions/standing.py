"""Where an entrant stands in a round. Pages show this one answer, and writes act on it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from app.challenges.rounds import rounds_of
from app.core.actor import COMMAND_LINE, Actor
from app.core.errors import Conflict, Forbidden, PortalError
from app.core.formats import readable_time
from app.core.site import Db
from app.eula.gate import require_approval
from app.labels.disclosures import Seen, seen_by
from app.labels.feedback import Detail, most_detail
from app.models.challenges import CHOICES, Challenge, Round
from app.models.submissions import Choice, Unranked
from app.submissions.ledger import Entrant, Granted, Spent, entrant_of, spent_in, unspent_grants

_FULL_FEEDBACK = (
    "This phase shows the full analysis at once. Anything that you submit on the same test set "
    "in another phase is then listed without a rank."
)
_FULL_FEEDBACK_ON_PART = (
    "This phase shows the full analysis of the public part at once. Should another phase rank on "
    "those labels too, what you submit there is listed without a rank."
)


@dataclass(frozen=True)
class Standing:
    """What one user, with their team, may do and see in one round at one instant."""

    round: Round
    at: datetime
    entrant: Entrant
    # Why the user may not take part at all, if they may not.
    exclusion: PortalError | None
    # The submissions that count against the entrant, oldest first.
    spent: list[Spent]
    # The granted attempts that are neither spent nor over, in the order in which they are spent.
    grants: list[Granted]
    # What the members, and the senders of those submissions, have seen of this round's labels.
    seen: list[Seen]

    @property
    def user_id(self) -> int:
        return self.entrant.user_id

    @cached_property
    def state(self) -> str:
        return self.round.phase.state(self.at)

    @property
    def extensions(self) -> list[Granted]:
        return [grant for grant in self.grants if grant.ends_at]

    @property
    def extended_until(self) -> datetime | None:
        return self.extensions[-1].ends_at if self.extensions else None

    @property
    def is_extended(self) -> bool:
        """Whether the deadline has passed, and an extension lets the entrant submit anyway."""
        return self.state == "closed" and bool(self.extensions)

    @property
    def is_open(self) -> bool:
        return self.state == "open" or self.is_extended

    @property
    def has_ended(self) -> bool:
        return self.state in ("closed", "final") and not self.is_extended

    @property
    def deadline(self) -> datetime | None:
        return self.extended_until if self.is_extended else self.round.phase.closes_at

    @property
    def ordinary(self) -> list[Spent]:
        """The submissions that the phase's own attempts paid for, and no grant."""
        return [each for each in self.spent if not each.is_granted]

    @property
    def allowed(self) -> int:
        return len(self.spent) + self._ordinary_left + len(self.grants)

    @property
    def left(self) -> int:
        return len(self.extensions) if self.is_extended else self.allowed - len(self.spent)

    @property
    def next_grant(self) -> Granted | None:
        """The grant that the next submission spends, if it cannot spend an ordinary attempt."""
        if self.is_extended:
            return self.extensions[0]
        if self._ordinary_left and not self._end_of_spent_day:
            return None
        return self.grants[0] if self.grants else None

    @property
    def next_attempt_at(self) -> datetime | None:
        """When the next day begins, if the entrant has to wait for it."""
        must_wait = self.state == "open" and self._ordinary_left and not self.grants
        return self._end_of_spent_day if must_wait else None

    @cached_property
    def refusal(self) -> PortalError | None:
        """Why no attempt can be spent at this instant, if none can."""
        return self.exclusion or self.closure or self.size_refusal or self._attempt_refusal

    @property
    def can_submit(self) -> bool:
        return not self.refusal

    @property
    def closure(self) -> Forbidden | None:
        """Why the round takes no submission from this entrant, whatever attempts are left."""
        phase = self.round.phase
        if self.has_ended:
            when = readable_time(phase.closes_at or self.at, phase.time_zone)
            return Forbidden(f"“{phase.name}” closed on {when}.")
        try:
            self.round.require_released(self.at)
            _ = self.round.test_set
        except Forbidden as refusal:
            return refusal
        return None

    @property
    def size_refusal(self) -> Conflict | None:
        return size_refusal(self.round, len(self.entrant.members))

    @cached_property
    def unranking_records(self) -> list[Seen]:
        """What the members have seen that keeps the next submission from a rank."""
        members = self.entrant.members
        return [
            each for each in self.seen if each.user_id in members and each.ends_ranking(self.round)
        ]

    @property
    def unranked(self) -> Unranked | None:
        """Why the next submission takes no rank, if it takes none."""
        if not self.unranking_records:
            return None
        return (
            "organiser"
            if any(each.cause == "organiser" for each in self.unranking_records)
            else "analysis"
        )

    @property
    def unranked_reason(self) -> str:
        """The same in words, to follow "because"."""
        is_role = self.unranked == "organiser"
        unranked_ids = {
            each.user_id
            for each in self.unranking_records
            if not is_role or each.cause == "organiser"
        }
        names = [name for member, name in self.entrant.members.items() if member in unranked_ids]
        if self.user_id in unranked_ids:
            who = "you have"
        else:
            who = f"{' and '.join(names)} {'has' if len(names) == 1 else 'have'}"
        if is_role:
            return f"{who} been an organiser of a challenge with these test labels"
        return f"{who} been shown the full analysis on these test labels"

    @property
    def needs_consent(self) -> bool:
        """Whether it takes no rank, although the user never asked for the full analysis."""
        asked = [each.user_id for each in self.unranking_records if each.cause == "given_up"]
        return bool(self.unranking_records) and self.user_id not in asked

    @property
    def notice(self) -> str:
        """What the next submission means for the entrant's ranks, if anything."""
        if self.unranked:
            return (
                "This submission will be scored and listed without a rank, because "
                f"{self.unranked_reason}. It costs an attempt, and earlier entries keep their "
                "ranks."
            )
        if self.round.phase.feedback != "full":
            return ""
        return _FULL_FEEDBACK_ON_PART if self.round.private_part_id else _FULL_FEEDBACK

    @property
    def cost(self) -> str:
        """What the next submission spends."""
        whose = f"the team “{self.entrant.team_name}”" if self.entrant.team_id else ""
        if self.left == 1:
            attempt = f"the last attempt of {whose}" if whose else "your last attempt"
        elif whose:
            attempt = f"one of the {self.left} attempts of {whose}"
        else:
            attempt = f"one of your {self.left} attempts"
        text = f"This spends {attempt}, for good."
        if self.next_grant:
            text += " It is one that the organisers granted."
        if self.round.phase.ranking == "last" and self.spent and not self.unranked:
            text += " It replaces the earlier entry on the leaderboard, even if it scores worse."
        if self.next_choice:
            text += " As the deadline has passed, it is scored on the private part at once."
        return text

    @property
    def next_choice(self) -> Choice | None:
        """The next submission's choice. In an extension, the private part scores it at once."""
        is_scored = self.round.private_part_id and self.is_extended and not self.unranked
        return "scored" if is_scored else None

    @property
    def chosen(self) -> list[Spent]:
        """The submissions that take up a choice. Defaults take up none until the close."""
        has_closed = self.state in ("closed", "final")
        return [
            each for each in self.spent if each.choice and (has_closed or each.choice != "default")
        ]

    @property
    def choices_left(self) -> int:
        """How many more entries the entrant can choose for the private part."""
        if not self.round.private_part_id or self.state in ("closed", "final"):
            return 0
        return max(0, CHOICES - len(self.chosen))

    @property
    def cost_of_choosing(self) -> str:
        """What choosing an entry for the private part agrees to."""
        if self.round.phase.closes_at:
            return "It is scored on the private part at the close. Until then you can change this."
        choice = "your last choice" if self.choices_left == 1 else f"one of your {CHOICES} choices"
        return f"This scores it on the private part at once, and spends {choice}, for good."

    def private_detail(self, choice: Choice | None) -> Detail:
        """Gives how much the user sees of the private result of an entry with this choice."""
        has_closed = self.state in ("closed", "final")
        if not (choice == "scored" or (choice and has_closed)):
            return "nothing"
        most = most_detail(self.round.phase, self.has_ended)
        return "classes" if most == "everything" else most

    @property
    def consequences(self) -> str:
        """All that a confirmation of the next submission agrees to."""
        return f"{self.notice} {self.cost}".strip()

    @property
    def readable(self) -> list[Spent]:
        """The submissions that the user may see."""
        return [each for each in self.spent if self.user_id in each.readers]

    def earlier_with(self, digest: str) -> int | None:
        return next((each.id for each in self.readable if each.digest == digest), None)

    def has_analysis(self, user_id: int) -> bool:
        return any(each.user_id == user_id and each.shows(self.round) for each in self.seen)

    def detail_of(self, sender_id: int) -> Detail:
        """Gives how much the user sees of a submission's result.

        The full analysis helps its sender most, so the sender too must have given up a rank for it.
        """
        most = most_detail(self.round.phase, self.has_ended)
        is_shown = self.has_analysis(self.user_id) and self.has_analysis(sender_id)
        return "classes" if most == "everything" and not is_shown else most

    def after(self, spent: Spent, seen: list[Seen]) -> "Standing":
        """Gives the standing once the next submission is stored."""
        grants = [grant for grant in self.grants if grant != self.next_grant]
        return replace(self, spent=[*self.spent, spent], grants=grants, seen=self.seen + seen)

    @property
    def _ordinary_left(self) -> int:
        return max(0, self.round.phase.attempts - len(self.ordinary))

    @property
    def _end_of_spent_day(self) -> datetime | None:
        """The next midnight in the phase's zone, if the day's ordinary attempts are spent."""
        phase = self.round.phase
        if not phase.attempts_per_day:
            return None
        zone = ZoneInfo(phase.time_zone)
        today = self.at.astimezone(zone).date()
        days = [each.received_at.astimezone(zone).date() for each in self.ordinary]
        if days.count(today) < phase.attempts_per_day:
            return None
        return datetime.combine(today + timedelta(days=1), time(), zone).astimezone(UTC)

    @property
    def _attempt_refusal(self) -> Conflict | None:
        phase = self.round.phase
        if not self.left:
            return Conflict(
                f"No attempts are left: all {self.allowed} for this track and phase are spent."
            )
        if not (midnight := self.next_attempt_at):
            return None
        spent = f"The day's attempts are spent: this phase allows {phase.attempts_per_day} a day."
        if phase.has_closed(midnight):
            return Conflict(f"{spent} It closes before the next day begins.")
        when = readable_time(midnight, phase.time_zone)
        return Conflict(f"{spent} The next day begins on {when}.")


def standing_of(
    db: Db, actor: Actor, round_: Round, at: datetime | None = None, joining: int | None = None
) -> Standing:
    """Works out the actor's standing now, or at the instant when an upload arrived.

    With `joining`, it is the standing that they would have in the team of that id.
    """
    at, phase, user_id = at or db.now, round_.phase, actor.user_id
    entrant = entrant_of(db, user_id, round_.challenge.id, joining)
    grants = [] if phase.finalised_at else unspent_grants(db, entrant, round_, at)
    spent = spent_in(db, entrant, round_)
    if phase.has_closed(at) and not any(grant.ends_at for grant in grants):
        # A team that formed after the end shares nothing in this round.
        spent = [each for each in spent if user_id in each.payers]
    if actor.previews(round_.challenge.id):
        return Standing(round_, at, entrant, None, spent, grants, seen=[])
    seen = seen_by(db, {*entrant.members, *(each.sender_id for each in spent)}, round_)
    exclusion = _exclusion(db, actor, round_.challenge, entrant)
    return Standing(round_, at, entrant, exclusion, spent, grants, seen)


def running_standings(
    db: Db, actor: Actor, challenge: Challenge, joining: int | None = None
) -> list[Standing]:
    """Lists the actor's standing in each round that has not ended for them, earliest first."""
    rounds = [r for r in rounds_of(db, COMMAND_LINE, challenge.slug) if not r.phase.finalised_at]
    standings = (standing_of(db, actor, round_, joining=joining) for round_ in rounds)
    return [standing for standing in standings if not standing.has_ended]


def size_refusal(round_: Round, members: int) -> Conflict | None:
    phase = round_.phase
    if not phase.team_size or members <= phase.team_size:
        return None
    limit = "no teams" if phase.team_size == 1 else f"teams of up to {phase.team_size} people"
    return Conflict(f"“{phase.name}” allows {limit}, and {members} people are too many.")


def _exclusion(db: Db, actor: Actor, challenge: Challenge, entrant: Entrant) -> PortalError | None:
    try:
        entrant.require_no_organiser()
        require_approval(db, actor, challenge)
    except Forbidden as refusal:
        return refusal
    return None
