"""How much of a result a participant sees. Every detail gives a little of the labels away."""

from typing import Literal

import scorer
from app.core.actor import Actor
from app.core.tables import Json
from app.models.challenges import Phase, Round

Detail = Literal["nothing", "score", "classes", "everything"]

_MOST_WHILE_OPEN: dict[str, Detail] = {
    "none": "nothing",
    "score": "score",
    "rationed": "everything",
    "full": "everything",
}


def most_detail(phase: Phase, has_ended: bool) -> Detail:
    """Gives the most that a phase's feedback allows. The setting holds until the phase ends."""
    return "everything" if has_ended else _MOST_WHILE_OPEN[phase.feedback]


def result_for(actor: Actor, round_: Round, result: Json, detail: Detail) -> Json | None:
    """Gives organisers every digit of a stored result, and others what `detail` allows, rounded."""
    if actor.organises(round_.challenge.id):
        return result
    return None if detail == "nothing" else scorer.disclosed(result, detail)


def withheld(result: Json) -> list[str]:
    """Lists the titles of what the full analysis would add to the scores by class."""
    titles = [detail["title"] for detail in result["details"] if detail["level"] == "everything"]
    columns = [partition["breakdown"] for partition in result["partitions"].values()]
    titles += [f"Scores by {column}" for column in dict.fromkeys(columns) if column]
    if columns.count(None) > 1:
        titles.append("An interval for each partition")
    for subtask in result.get("parts", ()):
        titles += withheld(subtask["result"])
    return list(dict.fromkeys(titles))
