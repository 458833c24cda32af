"""Picks the one thing that a participant should do next."""

from dataclasses import dataclass

from app.core.formats import readable_time
from app.dashboard.progress import Progress, RoundProgress
from app.leaderboard.entries import sort_key
from app.models.challenges import Challenge, Round
from app.papers.requirements import PAPER, in_words
from app.submissions.receipts import Receipt


@dataclass(frozen=True)
class Step:
    """`stage` counts the five stages of the challenge paper, from 1."""

    stage: int
    text: str
    action: str = ""
    path: str = ""


_UNSIGNED = ("Sign the EULA to get access to the data.", "Sign the EULA")
_EULA_STEPS = {
    "pending": ("An organiser is reviewing your signed EULA.", "See its state"),
    "rejected": ("Your signed EULA was rejected. Read why, and upload it again.", "Upload again"),
    "revoked": ("Your access was revoked.", "Read why"),
    "outdated": ("The EULA has changed. Sign the new version.", "Sign the EULA"),
}


def next_step(challenge: Challenge, progress: Progress) -> Step:
    if progress.is_organiser:
        text = "You organise this challenge, so you do not compete in it. You can add baselines."
        return Step(1, text, "Open the settings", f"/admin/c/{challenge.slug}")
    if progress.eula != "approved":
        return Step(1, *_EULA_STEPS.get(progress.eula, _UNSIGNED), f"/c/{challenge.slug}/eula")
    rounds = progress.current + progress.others
    return (
        _mend_team(challenge, rounds)
        or _confirm(rounds)
        or _use_extension(rounds)
        or _replace_lost_entries(progress.current)
        or _complete_entry(progress)
        or _choose(progress.current)
        or _try_again(progress.current)
        or _write_paper(progress)
        or _enter(progress.current)
        or _wait(progress.current)
        or _finish(rounds)
    )


def _mend_team(challenge: Challenge, rounds: list[RoundProgress]) -> Step | None:
    """Covers a team that has attempts, and may use none of them as it is."""
    standings = [each.standing for each in rounds if each.standing.is_open and each.standing.left]
    refusals = [each.exclusion or each.size_refusal for each in standings]
    if not refusals or not all(refusals):
        return None
    return Step(4, str(refusals[0]), "See your team", f"/c/{challenge.slug}/team")


def _confirm(rounds: list[RoundProgress]) -> Step | None:
    for each in rounds:
        if draft := each.unconfirmed:
            text = (
                f"You checked {draft.file_name} for {each.round.track.name}, but it is not "
                "submitted. It counts only once you confirm it."
            )
            return Step(4, text, "Review and submit", f"/drafts/{draft.id}")
    return None


def _use_extension(rounds: list[RoundProgress]) -> Step | None:
    for each in rounds:
        standing = each.standing
        if standing.can_submit and standing.is_extended and (end := standing.extended_until):
            until = readable_time(end, each.round.phase.time_zone)
            text = f"You have an extension in “{each.round.phase.name}” until {until}."
            return _upload(4, text, each.round)
    return None


def _replace_lost_entries(rounds: list[RoundProgress]) -> Step | None:
    """Covers someone who has submitted, and yet has nothing on a leaderboard."""
    tried = [each for each in rounds if each.receipts]
    if not tried or any(each.has_entry for each in tried):
        return None
    text = "None of your entries counts at present."
    for each in tried:
        withdrawn = [receipt for receipt in each.receipts if receipt.status == "withdrawn"]
        if withdrawn and each.standing.state != "final":
            remedy = "Restore the one that you withdrew"
            if each.has_attempts:
                remedy += ", or submit another"
            path = f"/submissions/{withdrawn[-1].id}"
            return Step(4, f"{text} {remedy}.", "See the withdrawn entry", path)
    for each in tried:
        if each.has_attempts:
            return _upload(4, f"{text} You have attempts left.", each.round)
    return Step(4, text)


def _complete_entry(progress: Progress) -> Step | None:
    """Asks for what the phase requires. A paper alone waits until no attempt is left."""
    for each in progress.current + progress.others:
        lacking = ((one, progress.missing_from(one, each.round)) for one in _likely_to_rank(each))
        receipt, missing = max(lacking, key=lambda pair: len(pair[1]), default=(None, []))
        if not receipt or not missing or (missing == [PAPER] and each.has_attempts):
            continue
        text = (
            f"Your entry for {each.round.track.name} lacks {in_words(missing)}, which "
            f"“{each.round.phase.name}” requires."
        )
        if missing == [PAPER]:
            return Step(5, text, "Upload your paper", "#paper")
        return Step(4, text, "Complete the entry", f"/submissions/{receipt.id}#about")
    return None


def _likely_to_rank(progress: RoundProgress) -> list[Receipt]:
    """Picks the entry that ranks, as far as the entrant can tell, or else those that are chosen."""
    entries = [each for each in progress.receipts if each.status == "active" and not each.unranked]
    if chosen := [each for each in entries if each.choice]:
        return chosen
    if progress.round.phase.ranking == "last" or not all(each.result for each in entries):
        return entries[-1:]
    metric = progress.round.track.rules.ranked_by
    return sorted(entries, key=lambda each: sort_key(metric, (each.result or {})["score"]))[:1]


def _choose(rounds: list[RoundProgress]) -> Step | None:
    """Covers a benchmark with a private part, where nobody has a rank before they choose."""
    for each in rounds:
        standing = each.standing
        if standing.choices_left and not (standing.chosen or each.round.phase.closes_at):
            ids = [one.id for one in each.receipts if one.status == "active" and not one.unranked]
            if ids and not standing.exclusion:
                text = (
                    f"You have no rank in {each.round.track.name} until you choose an entry for "
                    "the private part. You can do so twice, so take your time."
                )
                return Step(4, text, "See your latest entry", f"/submissions/{ids[-1]}#private")
    return None


def _try_again(rounds: list[RoundProgress]) -> Step | None:
    """Covers the tracks that were entered: nobody has to enter them all."""
    entered = [each for each in rounds if each.standing.spent and each.has_attempts]
    for each in entered:
        if each.standing.can_submit:
            return _upload(4, "You have attempts left. Checking a file is free.", each.round)
    for each in entered:
        if midnight := each.standing.next_attempt_at:
            when = readable_time(midnight, each.round.phase.time_zone)
            return Step(4, f"Today's attempts are spent. You can submit again from {when}.")
    return None


def _write_paper(progress: Progress) -> Step | None:
    if progress.paper or not any(each.has_entry for each in progress.current + progress.others):
        return None
    return Step(5, "Describe your approach in a paper.", "Upload your paper", "#paper")


def _enter(rounds: list[RoundProgress]) -> Step | None:
    open_rounds = [each.round for each in rounds if each.standing.can_submit]
    if not open_rounds or any(each.has_entry for each in rounds):
        return None
    text = "Download the data, train, and upload your test predictions. Checking is free."
    return _upload(3, text, open_rounds[0])


def _wait(rounds: list[RoundProgress]) -> Step | None:
    for each in rounds:
        phase = each.round.phase
        if each.standing.state == "upcoming":
            opens = readable_time(phase.opens_at, phase.time_zone)
            return Step(2, f"You are approved. “{phase.name}” opens on {opens}.")
        if each.standing.state == "training":
            release = readable_time(phase.test_release_at, phase.time_zone)
            return Step(2, f"Download the training data and train. Test videos come on {release}.")
    return None


def _finish(rounds: list[RoundProgress]) -> Step:
    if any(each.has_entry for each in rounds):
        return Step(6, "Your results and your paper are in. Thank you for taking part.")
    return Step(2, "You are approved. Nothing is open for submissions at present.")


def _upload(stage: int, text: str, round_: Round) -> Step:
    path = f"/c/{round_.challenge.slug}/tracks/{round_.track.slug}/submit?phase={round_.phase.slug}"
    return Step(stage, text, f"Upload predictions: {round_.track.name}", path)
