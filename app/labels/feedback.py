"""How much of a result a participant sees. Every detail gives a little of the labels away."""

from datetime import datetime
from typing import Literal

from app.challenges.models import Phase
from app.core.actor import Actor
from app.core.tables import Json

Detail = Literal["nothing", "score", "classes", "everything"]

_WHILE_OPEN: dict[str, Detail] = {
    "none": "nothing",
    "score": "score",
    "rationed": "classes",
    "full": "everything",
}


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
