"""Where a participant stands in each round of a challenge."""

from dataclasses import dataclass, field

from app.challenges.rounds import current_of, rounds_of
from app.core.actor import Actor
from app.core.site import Db
from app.datasets.downloads import Offer, offers
from app.datasets.extras import OfferedExtra, offered_extras
from app.eula.gate import eula_state
from app.leaderboard.board import OwnRank, own_rank
from app.models.challenges import Challenge, Round
from app.papers.papers import PaperReceipt, own_paper
from app.submissions.attempts import Quota, quota_of
from app.submissions.drafts import Unconfirmed, unconfirmed
from app.submissions.eligibility import Unranked, eligibility_of
from app.submissions.receipts import Receipt, own_receipts


@dataclass(frozen=True)
class RoundProgress:
    round: Round
    state: str
    quota: Quota
    downloads: list[Offer] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    # A check that could still be submitted.
    unconfirmed: Unconfirmed | None = None
    # Why the next submission would take no rank.
    unranked: Unranked | None = None
    # Only where the participant may see the leaderboard.
    rank: OwnRank | None = None

    @property
    def has_attempts(self) -> bool:
        """Whether an attempt can be spent before the round ends, today or on a later day."""
        quota = self.quota
        if quota.next_attempt_at and self.round.phase.has_closed(quota.next_attempt_at):
            return False
        return quota.is_open and quota.left > 0 and bool(self.round.loaded_set)

    @property
    def can_submit(self) -> bool:
        return self.has_attempts and self.quota.can_submit

    @property
    def has_entry(self) -> bool:
        """Whether one of the submissions stands on the leaderboard."""
        statuses = [each.status for each in self.receipts if each.status != "disqualified"]
        return "active" in (statuses[-1:] if self.round.phase.ranking == "last" else statuses)


@dataclass(frozen=True)
class Progress:
    eula: str
    is_organiser: bool
    current: list[RoundProgress]
    others: list[RoundProgress]
    paper: PaperReceipt | None
    # Files and links that belong to no track.
    extras: list[OfferedExtra]


def progress_in(db: Db, actor: Actor, challenge: Challenge) -> Progress:
    eula = "approved" if actor.previews(challenge.id) else eula_state(db, actor, challenge)
    rounds = rounds_of(db, actor, challenge.slug)
    current = current_of(rounds, db.now)

    def progress(round_: Round) -> RoundProgress:
        quota, state = quota_of(db, actor.user_id, round_), round_.phase.state(db.now)
        if eula != "approved":
            return RoundProgress(round_, state, quota)
        return RoundProgress(
            round_,
            state,
            quota,
            downloads=offers(db, actor, round_),
            receipts=own_receipts(db, actor, round_) if quota.readable else [],
            unconfirmed=unconfirmed(db, actor, round_, quota) if quota.can_submit else None,
            unranked=eligibility_of(db, actor.user_id, round_, quota).unranked,
            rank=own_rank(db, actor, round_) if quota.spent else None,
        )

    return Progress(
        eula,
        is_organiser=actor.organises(challenge.id),
        current=[progress(round_) for round_ in current],
        others=[progress(round_) for round_ in rounds if round_ not in current],
        paper=own_paper(db, actor, challenge),
        extras=offered_extras(db, actor, challenge) if eula == "approved" else [],
    )
