"""Keeps each entrant's default choices for the private part up to date.

They are stored, and not worked out when read, so that nothing after the close can swap one and
thereby show a third private score.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, update

from app.core.site import Db
from app.labels.evaluations import evaluations_at
from app.models.challenges import CHOICES, Round
from app.models.labels import Evaluation
from app.models.submissions import Choice, Submission

_COLUMNS = (
    Submission.id,
    Submission.user_id,
    Submission.team_id,
    Submission.status,
    Submission.unranked,
    Submission.choice,
    Evaluation.score,
)
_ENTRIES = (
    evaluations_at(bindparam("round"), "public", bindparam("version"), *_COLUMNS)
    .where(~Submission.is_reference)
    .order_by(Submission.received_at, Submission.id)
)
_OF_TEAM = _ENTRIES.where(Submission.team_id == bindparam("team"))
_OF_USER = _ENTRIES.where(Submission.user_id == bindparam("user"), Submission.team_id.is_(None))
_SET_CHOICE = update(Submission).where(Submission.id == bindparam("submission"))


def update_choices(
    db: Db,
    round_: Round,
    user_id: int | None = None,
    team_id: int | None = None,
    at: datetime | None = None,
) -> dict[int, Choice | None]:
    """Fills free choices by default, and returns what changed, by submission.

    It covers the team if one is given, or else the user, or else every entrant. Call it after
    anything that can change whose an entry is, or which are the best.
    """
    if not round_.private_part_id or round_.phase.finalised_at:
        return {}
    db.flush()
    query = _OF_TEAM if team_id else _OF_USER if user_id else _ENTRIES
    sought = {"round": round_.id, "version": round_.label_version, "user": user_id, "team": team_id}
    by_entrant = defaultdict(list)
    for row in db.connection().execute(query, sought):
        by_entrant[row.team_id or -row.user_id].append(row)
    changes: dict[int, Choice | None] = {}
    for rows in by_entrant.values():
        chosen = _chosen(round_, rows, round_.phase.has_closed(at or db.now))
        changes |= {row.id: chosen.get(row.id) for row in rows if chosen.get(row.id) != row.choice}
    for id_, choice in changes.items():
        db.connection().execute(_SET_CHOICE, {"submission": id_, "choice": choice})
        if loaded := db.identity_map.get(db.identity_key(Submission, id_)):
            db.expire(loaded, ["choice"])
    return changes


def _chosen(round_: Round, in_time_order: Sequence[Any], has_closed: bool) -> dict[int, Choice]:
    """Picks among one entrant's submissions. A choice whose score can be known always stays."""
    fixed = ("scored", "own", "default") if has_closed else ("scored",)
    chosen = {row.id: row.choice for row in in_time_order if row.choice in fixed}
    if not round_.phase.closes_at:
        return chosen
    free = [
        row
        for row in in_time_order
        if row.id not in chosen and row.status == "active" and not row.unranked
    ]
    if round_.phase.ranking == "last":
        free.reverse()
    else:
        sign = -1 if round_.track.rules.ranked_by.higher_is_better else 1
        free.sort(key=lambda row: float("inf") if row.score is None else sign * row.score)
    # A new team can have more choices of its own than it may keep. The best of them stay.
    free.sort(key=lambda row: row.choice != "own")
    room = max(CHOICES - len(chosen), 0)
    return chosen | {row.id: "own" if row.choice == "own" else "default" for row in free[:room]}
