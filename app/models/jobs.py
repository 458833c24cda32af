"""The tables of work that runs in the background."""

from datetime import datetime, timedelta
from typing import Literal

from sqlalchemy import ForeignKey, Text, false
from sqlalchemy.orm import Mapped, mapped_column

from app.core.tables import Json, Table

Kind = Literal["import", "prepare", "score", "put_in_force"]
State = Literal["working", "asking", "done", "failed"]
JOB_LIFETIME = timedelta(days=1)
TITLES: dict[Kind, str] = {
    "import": "Loading an upload",
    "prepare": "Preparing a data set",
    "score": "Scoring under other labels",
    "put_in_force": "Putting labels in force",
}


class Job(Table):
    """Work for an organiser. It is done by a server that has the job's folder."""

    __tablename__ = "jobs"
    __table_args__ = ({"sqlite_autoincrement": True},)

    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    # Names the job's folder in the scratch space, where its uploads wait.
    key: Mapped[str]
    kind: Mapped[Kind] = mapped_column(Text)
    arguments: Mapped[Json]
    # The keys of the consequences that were agreed to, with spaces between them.
    confirmed: Mapped[str]
    created_at: Mapped[datetime]
    # When a server last noted that it has the job's folder.
    seen_at: Mapped[datetime]
    # It has committed its change, so stopping it would undo nothing.
    has_taken_effect: Mapped[bool] = mapped_column(default=False, server_default=false())
    state: Mapped[State] = mapped_column(Text, default="working")
    # Runs that started and never ended. It counts the present one too.
    crashes: Mapped[int] = mapped_column(default=0)
    step: Mapped[str] = mapped_column(default="")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=0)
    # "message", with "key" if it asks, "problems" if it failed and "fix" if one is to be seen.
    outcome: Mapped[Json] = mapped_column(default=dict)

    @property
    def title(self) -> str:
        return TITLES[self.kind]
