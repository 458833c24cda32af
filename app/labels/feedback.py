"""How much of a result a participant sees. Every detail gives a little of the labels away."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from sqlalchemy import select

from app.challenges.models import Phase, Round
from app.core.actor import Actor
from app.core.site import Db
from app.core.tables import Json
from app.submissions.models import Grant

Detail = Literal["nothing", "score", "classes", "everything"]

_WHILE_OPEN: dict[str, Detail] = {
    "none": "nothing",
    "score": "score",
    "rationed": "classes",
    "full": "everything",
}


def has_ended(db: Db, round_: Round, members: Collection[int] | None = None) -> bool:
    """Tells whether the phase has closed and none of these users, or nobody, has an extension."""
    if not round_.phase.has_closed(db.now):
        return False
    if round_.phase.finalised_at:
        return True
    extensions = select(Grant.id).filter_by(round_id=round_.id, submission_id=None)
    if members is not None:
        extensions = extensions.where(Grant.user_id.in_(members))
    return not db.scalar(extensions.where(Grant.ends_at > db.now).limit(1))


def detail_for(actor: Actor, phase: Phase, now: datetime, is_spent: bool = False) -> Detail:
    if actor.organises(phase.challenge_id) or phase.has_closed(now):
        return "everything"
    if phase.feedback == "rationed" and not phase.closes_at and is_spent:
        return "everything"
    return _WHILE_OPEN[phase.feedback]


def filtered(result: Json, detail: Detail) -> Json | None:
    """Picks what may be seen, so that whatever the scorer adds one day starts out hidden."""
    if detail == "nothing":
        return None
    if detail == "everything":
        return result
    partitions = result["partitions"] if detail == "classes" else {}
    return {
        "task": result["task"],
        "score": result["score"],
        "interval": [round(bound, 2) for bound in result["interval"]],
        "signature": result["signature"],
        "partitions": {name: _class_scores(partition) for name, partition in partitions.items()},
        "notes": [note for note in result["notes"] if partitions and "2AFC" not in note],
    }


def _class_scores(partition: Json) -> Json:
    classes = {name: {"score": found["score"]} for name, found in partition["classes"].items()}
    return {"score": partition["score"], "videos": partition["videos"], "classes": classes}
