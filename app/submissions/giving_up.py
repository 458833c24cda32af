"""Trades an entrant's ranked attempts on a test set's labels for the full analysis."""

from dataclasses import dataclass

from sqlalchemy import select

import scorer
from app.audit.log import record
from app.challenges.lookup import list_challenges
from app.challenges.rounds import round_by_id, rounds_of
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.eula.gate import require_reader
from app.labels.disclosures import Seen, disclose, seen_at_no_cost
from app.labels.evaluations import evaluations_in
from app.labels.feedback import withheld
from app.labels.same_items import shares_items
from app.mail.outbox import queue
from app.models.accounts import User
from app.models.challenges import Round
from app.models.labels import Cause, Evaluation
from app.models.submissions import Submission
from app.submissions.confirming import require_as_shown
from app.submissions.receipts import Receipt, receipts_of
from app.submissions.standing import Standing, standing_of


@dataclass(frozen=True)
class AnalysisOffer:
    """What asking for a round's full analysis would bring, and what it would cost."""

    # The submissions whose results would show more, and the titles of what they would add.
    submissions: list[int]
    gains: list[str]
    consequences: str


def analysis_offer(db: Db, actor: Actor, round_: Round) -> AnalysisOffer:
    return _offer(db, actor, round_, _standings_on_test_set(db, actor, round_))


def give_up(db: Db, actor: Actor, round_: Round, shown: str = "") -> list[Receipt]:
    """Shows the actor's team the full analysis, and returns their submissions on the test set.

    From then on, what any of its members submits on those labels takes no rank. In a round with
    parts it is the public part's analysis, and the private part keeps ranking them.
    """
    round_id = round_.id
    with db.writing():
        round_ = round_by_id(db, round_id)
        require_reader(db, actor, round_.challenge)
        standings = _standings_on_test_set(db, actor, round_)
        offer = _offer(db, actor, round_, standings)
        if offer.gains:
            require_as_shown(actor, offer.consequences, shown)
            _disclose(db, actor, standings[round_id])
        else:
            here = standings[round_id]
            _require_shown_already([here] if round_.private_part_id else list(standings.values()))
    standings = _standings_on_test_set(db, actor, round_)
    return [receipt for each in standings.values() for receipt in receipts_of(db, actor, each)]


def _standings_on_test_set(db: Db, actor: Actor, round_: Round) -> dict[int, Standing]:
    rounds = rounds_of(db, actor, round_.challenge.slug)
    on_set = [each for each in rounds if each.test_set_id == round_.test_set_id]
    return {each.id: standing_of(db, actor, each) for each in on_set}


def _keeps_rank(standing: Standing) -> bool:
    """Tells whether the analysis costs no rank here, by full feedback or as the public part's."""
    has_full_feedback = standing.round.phase.feedback == "full" and bool(standing.readable)
    return has_full_feedback or bool(standing.round.private_part_id)


def _offer(db: Db, actor: Actor, round_: Round, standings: dict[int, Standing]) -> AnalysisOffer:
    here, submissions, gains = standings[round_.id], [], []
    for standing in [here] if _keeps_rank(here) else standings.values():
        opened = [
            each.id
            for each in standing.readable
            if standing.detail_of(each.sender_id) == "classes"
            and (each.sender_id in here.entrant.members or standing.has_analysis(each.sender_id))
        ]
        submissions += opened
        results = evaluations_in(standing.round, Evaluation.result)
        for result in db.scalars(results.where(Submission.id.in_(opened))):
            gains += withheld(result)
    consequences = _consequences(db, actor, here) if gains else ""
    return AnalysisOffer(submissions, list(dict.fromkeys(gains)), consequences)


def _consequences(db: Db, actor: Actor, here: Standing) -> str:
    if lost := _ranked_attempts(db, actor, here):
        text = f"You give up {' and '.join(lost)}."
    elif here.round.private_part_id:
        text = "It costs you no rank."
    else:
        where = "in another phase" if _keeps_rank(here) else "left"
        text = f"You have no ranked attempt {where} at present."
    text += " Whatever you, or a team with you in it, submit on these test labels"
    if _keeps_rank(here):
        text += f"{_elsewhere(here.round)} is listed without a rank."
    else:
        text += (
            " from now on is listed without a rank, even if a deadline is extended, or a new "
            "phase or challenge uses them."
        )
    if mates := [name for member, name in here.entrant.members.items() if member != actor.id]:
        text += f" The same goes for {' and '.join(mates)}, also after leaving the team."
    return f"{text} This cannot be undone."


def _elsewhere(round_: Round) -> str:
    return (
        " in a phase without this private part" if round_.private_part_id else " in another phase"
    )


def _ranked_attempts(db: Db, actor: Actor, here: Standing) -> list[str]:
    """Words the attempts on the same labels that could still take a rank, in any challenge."""
    lost, seen = [], _seen(actor, here, actor.user_id)
    for challenge in list_challenges(db, actor):
        for round_ in rounds_of(db, actor, challenge.slug):
            if not round_.loaded_set or not seen.ends_ranking(round_):
                continue
            standing = standing_of(db, actor, round_)
            if standing.exclusion or standing.has_ended or standing.unranked or not standing.left:
                continue
            if shares_items(db, here.round.test_set.id, round_.loaded_set):
                place = f"“{round_.phase.name}”"
                if round_.track_id != here.round.track_id:
                    place += f" of {challenge.name}, {round_.track.name}"
                lost.append(f"{scorer.counted(standing.left, 'ranked attempt')} in {place}")
    return lost


def _require_shown_already(standings: list[Standing]) -> None:
    """Says why there is nothing more to show, unless that is because it was asked for before."""
    details = {each.detail_of(spent.sender_id) for each in standings for spent in each.readable}
    if not details:
        raise Conflict("You have no submission on this test set, so there is nothing to show.")
    if "everything" in details:
        return
    if "classes" not in details:
        raise Conflict("The organisers show the analysis only when this phase has closed.")
    raise Conflict(
        "The full analysis would add nothing to what your present team has sent, so nothing was "
        "given up."
    )


def _seen(actor: Actor, here: Standing, member: int) -> Seen:
    """Gives the record that the actor's request leaves on a member."""
    if _keeps_rank(here):
        return seen_at_no_cost(member, here.round)
    cause: Cause = "given_up" if member == actor.id else "teammate"
    return Seen(member, cause, None, here.round.test_set_id)


def _disclose(db: Db, actor: Actor, here: Standing) -> None:
    round_, challenge = here.round, here.round.challenge
    new = disclose(db, here.seen, (_seen(actor, here, each) for each in here.entrant.members))
    record(db, actor, "analysis.shown", round_.label, challenge_id=challenge.id)
    where = _elsewhere(round_) if _keeps_rank(here) else ""
    news = "your full analysis" if round_.private_part_id else "further submissions take no rank"
    subject = f"{challenge.name}: {news}"
    body = (
        f"{actor.name} asked for your team's full analysis in {round_.track.name}, which your "
        f"results now show. Whatever you submit on those test labels{where} is listed without a "
        "rank, also after leaving the team. Your entries so far keep their ranks."
    )
    told = {each.user_id for each in new} - {actor.id}
    for address in db.scalars(select(User.email).where(User.id.in_(told))).all():
        queue(db, address, subject, body, f"/c/{challenge.slug}/dashboard", about=actor.id)
