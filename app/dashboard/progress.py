"""Where a participant stands in a challenge, and what to do next."""

from dataclasses import dataclass

from app.catalogue.rounds import current_of, rounds_of
from app.challenges.models import Challenge, Round
from app.core.actor import Actor
from app.core.formats import readable_time
from app.core.site import Db
from app.datasets.downloads import Offer, offers
from app.eula.gate import eula_state
from app.papers.papers import PaperReceipt, own_paper
from app.submissions.attempts import quota_of
from app.submissions.receipts import Receipt, own_receipts


@dataclass(frozen=True)
class RoundProgress:
    round: Round
    state: str
    attempts_allowed: int
    attempts_left: int
    downloads: list[Offer]
    receipts: list[Receipt]

    @property
    def can_submit(self) -> bool:
        return self.state == "open" and self.attempts_left > 0 and bool(self.round.loaded_set)


@dataclass(frozen=True)
class Step:
    """`stage` counts the five stages of the challenge paper, from 1."""

    stage: int
    text: str
    action: str = ""
    path: str = ""


@dataclass(frozen=True)
class Progress:
    eula: str
    next_step: Step
    current: list[RoundProgress]
    others: list[RoundProgress]
    paper: PaperReceipt | None


_EULA_STEPS = {
    "pending": ("An organiser is reviewing your signed EULA.", "See its state"),
    "rejected": ("Your signed EULA was rejected. Read why, and upload it again.", "Upload again"),
    "revoked": ("Your access was revoked.", "Read why"),
    "outdated": ("The EULA has changed. Sign the new version.", "Sign the EULA"),
}


def progress_in(db: Db, actor: Actor, challenge: Challenge) -> Progress:
    eula = "approved" if actor.previews(challenge.id) else eula_state(db, actor, challenge)
    rounds = rounds_of(db, actor, challenge.slug)
    current = current_of(rounds, db.now)

    def progress(round_: Round) -> RoundProgress:
        quota = quota_of(db, actor.user_id, round_)
        downloads = offers(db, actor, round_) if eula == "approved" else []
        receipts = own_receipts(db, actor, round_) if eula == "approved" else []
        state = round_.phase.state(db.now)
        return RoundProgress(round_, state, quota.allowed, quota.left, downloads, receipts)

    now = [progress(round_) for round_ in current]
    others = [progress(round_) for round_ in rounds if round_ not in current]
    paper = own_paper(db, actor, challenge)
    return Progress(eula, _next_step(challenge, eula, now, bool(paper)), now, others, paper)


def _next_step(challenge: Challenge, eula: str, now: list[RoundProgress], has_paper: bool) -> Step:
    base = f"/c/{challenge.slug}"
    if eula != "approved":
        unsigned = ("Sign the EULA to get access to the data.", "Sign the EULA")
        return Step(1, *_EULA_STEPS.get(eula, unsigned), f"{base}/eula")
    if can_submit := [each for each in now if each.can_submit]:
        first = min(can_submit, key=lambda each: len(each.receipts)).round
        action = f"Upload predictions: {first.track.name.lower()}"
        path = f"{base}/tracks/{first.track.slug}/submit?phase={first.phase.slug}"
        if any(each.receipts for each in now):
            return Step(4, "You have attempts left. Checking a file is free.", action, path)
        text = "Run your system on the test videos and upload its predictions. Checking is free."
        return Step(3, text, action, path)
    for each in now:
        phase = each.round.phase
        if each.state == "upcoming":
            opens = readable_time(phase.opens_at, phase.time_zone)
            return Step(2, f"You are approved. “{phase.name}” opens on {opens}.")
        if each.state == "training":
            release = readable_time(phase.test_release_at, phase.time_zone)
            return Step(2, f"Download the training data and train. Test videos come on {release}.")
    if not any(each.receipts for each in now):
        return Step(2, "You are approved. Nothing is open for submissions at present.")
    if has_paper:
        return Step(6, "Your results and your paper are in. Thank you for taking part.")
    return Step(5, "Describe your approach in a paper.", "Upload your paper", "#paper")
