"""Where a participant stands in each round of a challenge."""

from dataclasses import dataclass, field

from app.challenges.lookup import list_challenges
from app.challenges.rounds import current_of, rounds_of
from app.core.actor import Actor
from app.core.site import Db
from app.datasets.downloads import Offer, offers
from app.datasets.extras import OfferedExtra, offered_extras
from app.eula.gate import eula_state
from app.leaderboard.board import OwnRank, own_rank
from app.models.challenges import Challenge, Round
from app.papers.papers import PaperReceipt, own_paper
from app.papers.requirements import missing_from
from app.submissions.drafts import Unconfirmed, unconfirmed
from app.submissions.receipts import Receipt, receipts_of
from app.submissions.standing import Standing, standing_of


@dataclass(frozen=True)
class RoundProgress:
    standing: Standing
    downloads: list[Offer] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    # A check that could still be submitted.
    unconfirmed: Unconfirmed | None = None
    # Only where the participant may see the leaderboard.
    rank: OwnRank | None = None

    @property
    def round(self) -> Round:
        return self.standing.round

    @property
    def has_attempts(self) -> bool:
        """Whether an attempt can be spent before the round ends, today or on a later day."""
        midnight = self.standing.next_attempt_at
        return self.standing.can_submit or bool(
            midnight and not self.round.phase.has_closed(midnight)
        )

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

    def missing_from(self, receipt: Receipt, round_: Round) -> list[str]:
        """Lists what the phase requires and an entry lacks, if that entry could rank."""
        if receipt.status != "active" or receipt.unranked:
            return []
        return missing_from(receipt, round_.phase, bool(self.paper))


def progress_in(db: Db, actor: Actor, challenge: Challenge) -> Progress:
    eula = "approved" if actor.previews(challenge.id) else eula_state(db, actor, challenge)
    rounds = rounds_of(db, actor, challenge.slug)
    current = current_of(rounds, db.now)

    def progress(round_: Round) -> RoundProgress:
        standing = standing_of(db, actor, round_)
        if eula != "approved":
            return RoundProgress(standing)
        return RoundProgress(
            standing,
            downloads=offers(db, actor, round_),
            receipts=receipts_of(db, actor, standing),
            unconfirmed=unconfirmed(db, standing) if standing.can_submit else None,
            rank=own_rank(db, actor, round_) if standing.spent else None,
        )

    return Progress(
        eula,
        is_organiser=actor.organises(challenge.id),
        current=[progress(round_) for round_ in current],
        others=[progress(round_) for round_ in rounds if round_ not in current],
        paper=own_paper(db, actor, challenge),
        extras=offered_extras(db, actor, challenge) if eula == "approved" else [],
    )


def entered_challenges(db: Db, actor: Actor) -> list[Challenge]:
    """Lists the challenges whose EULA the actor has handed in, and that they do not organise."""
    others = [each for each in list_challenges(db, actor) if not actor.organises(each.id)]
    return [each for each in others if eula_state(db, actor, each) != "unsigned"]
