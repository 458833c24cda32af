"""Shows how a label fix would move the ranks."""

from dataclasses import dataclass

from app.catalogue.rounds import rounds_of
from app.challenges.models import Challenge, Round
from app.core.actor import Actor
from app.core.site import Db
from app.label_fixes.rescoring import score_under
from app.leaderboard.board import get_board
from app.leaderboard.ranking import build_board
from app.leaderboard.standings import Standing


@dataclass(frozen=True)
class Move:
    before: Standing | None
    after: Standing


def preview_fix(
    db: Db, actor: Actor, challenge: Challenge, test_set_id: int, number: int
) -> list[tuple[Round, list[Move]]]:
    """For each phase that would be rescored, its entries now and under version `number`."""
    actor.require_organiser(challenge.id)
    score_under(db, actor, challenge, test_set_id, number)
    previews = []
    for round_ in rounds_of(db, actor, challenge.slug):
        uses_it = round_.loaded_set and round_.loaded_set.id == test_set_id
        if uses_it and not round_.phase.finalised_at:
            now, fixed = get_board(db, actor, round_), build_board(db, round_, number, False)
            before = dict(zip(now.entrants, now.entries, strict=True))
            moves = map(Move, map(before.get, fixed.entrants), fixed.entries)
            previews.append((round_, list(moves)))
    return previews
