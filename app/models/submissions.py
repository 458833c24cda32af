"""The tables of submissions and attempts."""

from datetime import datetime
from typing import Literal

from sqlalchemy import BigInteger, ForeignKey, Index, Text, UniqueConstraint, false, select, true
from sqlalchemy.orm import Mapped, column_property, mapped_column

from app.core.tables import Json, Table
from app.models.accounts import User

Status = Literal["active", "withdrawn", "disqualified"]
Unranked = Literal["analysis", "organiser"]
# How an entry is chosen for the private part: by "default", by its entrant's "own" choice, or
# for good, because it was "scored" there at once.
Choice = Literal["default", "own", "scored"]


class Submission(Table):
    __tablename__ = "submissions"
    __table_args__ = (Index(None, "round_id"), {"sqlite_autoincrement": True})

    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    test_set_id: Mapped[int] = mapped_column(ForeignKey("test_sets.id"))
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    sent_by: Mapped[str] = column_property(
        select(User.name).where(User.id == user_id).correlate_except(User).scalar_subquery()
    )
    # Whose entry it is. One made before joining comes along, and has `made_by_team` false.
    team_id: Mapped[int | None] = mapped_column(ForeignKey("teams.id"), index=True)
    made_by_team: Mapped[bool] = mapped_column(default=False)
    # An organiser's baseline: it costs no attempt and takes no rank.
    is_reference: Mapped[bool] = mapped_column(default=False)
    # Overrides the entrant's current name: in a final ranking, or after account deletion.
    fixed_name: Mapped[str | None]
    # Why it takes no rank. It is settled when the submission is stored.
    unranked: Mapped[Unranked | None] = mapped_column(Text)
    choice: Mapped[Choice | None] = mapped_column(Text)
    attempt: Mapped[int]
    received_at: Mapped[datetime]
    status: Mapped[Status] = mapped_column(Text, default="active")
    status_reason: Mapped[str] = mapped_column(default="")
    # Its owners' choice, which outlasts a disqualification.
    is_withdrawn: Mapped[bool] = mapped_column(server_default=false())
    method: Mapped[str]
    description: Mapped[str]
    paper_url: Mapped[str]
    code_url: Mapped[str] = mapped_column(server_default="")
    # An organiser has checked the code at that very link.
    is_code_checked: Mapped[bool] = mapped_column(default=False, server_default=false())
    training_data: Mapped[str]
    file_id: Mapped[int | None] = mapped_column(ForeignKey("files.id"), index=True)
    file_name: Mapped[str]
    file_size: Mapped[int] = mapped_column(BigInteger)
    sha256: Mapped[str]
    digest: Mapped[str]
    labels_digest: Mapped[str] = mapped_column(index=True)
    # The parsed predictions. Read them with `uploads.load_predictions`.
    predictions_file_id: Mapped[int] = mapped_column(ForeignKey("files.id"), index=True)
    # The draft that was confirmed. No foreign key, since drafts expire.
    draft_id: Mapped[int | None] = mapped_column(index=True)


class Attempt(Table):
    """A submission counted against a user. Teams write one for each member, and none is deleted."""

    __tablename__ = "attempts"
    __table_args__ = (UniqueConstraint("user_id", "round_id", "number"),)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"))
    number: Mapped[int]
    submission_id: Mapped[int] = mapped_column(ForeignKey("submissions.id"), index=True)
    # False while the user has never shared a team with its sender, and so may not see it.
    is_readable: Mapped[bool] = mapped_column(server_default=true())


class Grant(Table):
    """One attempt more than the phase allows, in all or on a day."""

    __tablename__ = "grants"

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id", ondelete="CASCADE"))
    # Makes it an extension: it can be spent after the deadline, up to this instant.
    ends_at: Mapped[datetime | None]
    # The submission that it was spent on.
    submission_id: Mapped[int | None] = mapped_column(ForeignKey("submissions.id"), index=True)


class Draft(Table):
    """A checked upload that waits for its sender to confirm."""

    __tablename__ = "drafts"
    __table_args__ = ({"sqlite_autoincrement": True},)

    user_id: Mapped[int] = mapped_column(ForeignKey("users.id"), index=True)
    # No foreign key, so that a draft never keeps a phase or track from being deleted.
    round_id: Mapped[int]
    checked_at: Mapped[datetime]
    file_id: Mapped[int] = mapped_column(ForeignKey("files.id"))
    file_name: Mapped[str]
    digest: Mapped[str]
    summary: Mapped[Json]
    predictions_file_id: Mapped[int] = mapped_column(ForeignKey("files.id"))
