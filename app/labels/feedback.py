"""How much of a result a participant sees. Every detail gives a little of the labels away."""

from collections.abc import Collection
from typing import Literal

from sqlalchemy import select

import scorer
from app.core.actor import Actor
from app.core.site import Db
from app.core.tables import Json
from app.labels.disclosures import may_see_analysis
from app.models.challenges import Round
from app.models.submissions import Grant

Detail = Literal["nothing", "score", "classes", "everything"]

_MOST_WHILE_OPEN: dict[str, Detail] = {
    "none": "nothing",
    "score": "score",
    "rationed": "everything",
    "full": "everything",
}


def most_detail(db: Db, round_: Round, members: Collection[int] | None = None) -> Detail:
    """Gives the most that the phase's feedback allows these users, by default everyone.

    The setting holds until the phase closes, and after that while they have an extension.
    """
    while_open = _MOST_WHILE_OPEN[round_.phase.feedback]
    if while_open == "everything" or not has_ended(db, round_, members):
        return while_open
    return "everything"


def has_ended(db: Db, round_: Round, members: Collection[int] | None = None) -> bool:
    """Tells whether the round is over for these users or, if none are given, for everyone."""
    if not round_.phase.has_closed(db.now):
        return False
    if round_.phase.finalised_at:
        return True
    extensions = select(Grant.id).filter_by(round_id=round_.id, submission_id=None)
    if members is not None:
        extensions = extensions.where(Grant.user_id.in_(members))
    return not db.scalar(extensions.where(Grant.ends_at > db.now).limit(1))


def detail_for(db: Db, actor: Actor, round_: Round, members: Collection[int]) -> Detail:
    """Gives what the actor sees of their team's results. The full analysis goes on record first."""
    if actor.organises(round_.challenge.id):
        return "everything"
    most = most_detail(db, round_, members)
    if most == "everything" and not may_see_analysis(db, actor.user_id, round_):
        return "classes"
    return most


def result_for(actor: Actor, round_: Round, result: Json, detail: Detail) -> Json | None:
    """Gives organisers every digit of a stored result, and others what `detail` allows, rounded."""
    if actor.organises(round_.challenge.id):
        return result
    return None if detail == "nothing" else scorer.disclosed(result, detail)


def withheld_parts(result: Json) -> list[str]:
    """Names what the full analysis would add to a result's scores by class."""
    parts = [detail["title"] for detail in result["details"] if detail["level"] == "everything"]
    columns = [partition["breakdown"] for partition in result["partitions"].values()]
    parts += [f"Scores by {column}" for column in dict.fromkeys(columns) if column]
    if columns.count(None) > 1:
        parts.append("An interval for each partition")
    return parts
