"""Reads a board's submissions. After an upload, only the new ones need to be read."""

from dataclasses import dataclass, replace
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import bindparam, func, select

from app.core.site import LARGEST_ID, Db
from app.core.tables import Revision
from app.labels.evaluations import evaluations_at
from app.leaderboard.entries import Entrant
from app.leaderboard.institutions import institutions_in
from app.models.accounts import User
from app.models.challenges import Part, Round
from app.models.labels import Evaluation
from app.models.submissions import Attempt, Submission, Unranked
from app.models.teams import Team
from app.submissions.listing import ENTRANT_NAME
from app.submissions.owners import entered_by_organisers


@dataclass(slots=True)
class Row:
    """A submission with its unrounded score. From `id` on, its fields are `_COLUMNS`."""

    entrant: Entrant
    institution: str
    id: int
    received_at: datetime
    is_reference: bool
    status: str
    unranked: Unranked | None
    method: str
    paper_url: str
    code_url: str
    is_code_checked: bool
    name: str
    evaluation: int
    score: float | None

    @property
    def can_rank(self) -> bool:
        return self.score is not None and not self.unranked


_OWNER = Submission.team_id, Submission.user_id
_COLUMNS = (
    Submission.id,
    Submission.received_at,
    Submission.is_reference,
    Submission.status,
    Submission.unranked,
    Submission.method,
    Submission.paper_url,
    Submission.code_url,
    Submission.is_code_checked,
    ENTRANT_NAME,
    Evaluation.id,
    Evaluation.score,
)
_ROWS = (
    evaluations_at(bindparam("round"), bindparam("part"), bindparam("version"), *_OWNER, *_COLUMNS)
    .join(User, User.id == Submission.user_id)
    .outerjoin(Team, Team.id == Submission.team_id)
    .where(Submission.status != "disqualified", Submission.id >= bindparam("first"))
)
_CHOSEN_ROWS = _ROWS.where(Submission.choice.is_not(None) | Submission.is_reference)


class _Mark(NamedTuple):
    """How far the database had come at a reading: its edits, and the last ids that it had given."""

    edits: int
    evaluation: int
    attempt: int


_MARK = select(
    Revision.edits,
    select(func.coalesce(func.max(Evaluation.id), 0)).scalar_subquery(),
    select(func.coalesce(func.max(Attempt.id), 0)).scalar_subquery(),
)
_FIRST_ADDED_TO = select(
    select(func.min(Evaluation.submission_id))
    # A label fix adds many scores under a version that this board does not show.
    .where(
        Evaluation.id > bindparam("evaluation"), Evaluation.label_version == bindparam("version")
    )
    .scalar_subquery(),
    select(func.min(Attempt.submission_id))
    .where(Attempt.id > bindparam("attempt"))
    .scalar_subquery(),
)


class Rows:
    """The submissions of one round, label version and part. It is kept between builds."""

    def __init__(self) -> None:
        self._rows: list[Row] = []
        self._mark: _Mark | None = None

    def __len__(self) -> int:
        return len(self._rows)

    def in_time_order(self, db: Db, round_: Round, label_version: int, part: Part) -> list[Row]:
        # The mark comes first, so that what is written during the reading is read again next time.
        mark = _Mark(*db.connection().execute(_MARK).one())
        first = self._first_changed(db, mark, label_version)
        rows = [row for row in self._rows if row.id < first]
        rows += _read(db, round_, label_version, part, first)
        rows.sort(key=attrgetter("received_at", "id"))
        self._rows, self._mark = rows, mark
        by_organisers = entered_by_organisers(db, round_)
        return [
            replace(row, unranked="organiser") if row.id in by_organisers else row for row in rows
        ]

    def _first_changed(self, db: Db, now: _Mark, label_version: int) -> int:
        """Gives the id from which submissions may differ from what was read before."""
        if not self._mark or self._mark.edits != now.edits:
            return 0
        since = self._mark._asdict() | {"version": label_version}
        firsts = db.connection().execute(_FIRST_ADDED_TO, since).one()
        return min(filter(None, firsts), default=LARGEST_ID)


def _read(db: Db, round_: Round, label_version: int, part: Part, first: int) -> list[Row]:
    place = {"round": round_.id, "part": part, "version": label_version, "first": first}
    found = db.connection().execute(_CHOSEN_ROWS if part == "private" else _ROWS, place).all()
    institutions = institutions_in(db, round_, first)
    return [
        Row(("team", team) if team else ("user", user), institutions.get(id_, ""), id_, *rest)
        for team, user, id_, *rest in found
    ]
