"""Who may see a leaderboard, and how much of it. It is ranked again after any change."""

from app.challenges.models import Round
from app.core.actor import Actor
from app.core.errors import Forbidden, NotSignedIn
from app.core.site import Db
from app.labels.feedback import detail_for
from app.leaderboard.ranking import build_board
from app.leaderboard.standings import Board


def may_see_board(actor: Actor, round_: Round) -> bool:
    return actor.organises(round_.challenge.id) or round_.phase.has_public_leaderboard


def get_board(db: Db, actor: Actor, round_: Round) -> Board:
    if not may_see_board(actor, round_):
        refusal = Forbidden if actor.id else NotSignedIn
        raise refusal("This leaderboard is hidden until the organisers publish it.")
    by_class = detail_for(actor, round_.phase, db.now) in ("classes", "everything")
    number = round_.label_version
    return db.site.caches["boards"].get(
        (round_.id, round_.phase.ranking, number, by_class),
        lambda: build_board(db, round_, number, by_class),
        db.revision(),
    )
