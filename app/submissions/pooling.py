"""What becomes of entries, attempts and grants when a team's members change."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Exists, select, update
from sqlalchemy.orm import aliased

from app.core.errors import Conflict
from app.core.site import Db
from app.models.accounts import User
from app.models.challenges import Round
from app.models.submissions import Attempt, Grant, Submission
from app.models.teams import Membership, Team
from app.submissions.attempts import Quota, charge, quota_of


def pooled_attempts(round_: Round, quotas: list[Quota], entries: Collection[int] = ()) -> list[int]:
    """Lists all that these people have spent between them, or refuses if it is too much.

    `entries` are their team's, which count even if all who paid for them have left.
    """
    pooled = sorted({id_ for quota in quotas for id_ in quota.spent}.union(entries))
    granted = {id_ for quota in quotas for id_ in quota.grants}
    allowed = round_.phase.attempts + len(granted)
    # The limit may have been lowered, which stops nobody who has already paid for everything.
    if len(pooled) > max(allowed, min(len(quota.spent) for quota in quotas)):
        raise Conflict(
            f"Together you have spent {len(pooled)} attempts in {round_.track.name}, "
            f"{round_.phase.name}, and a team has {allowed}."
        )
    return pooled


def pool(
    db: Db, round_: Round, team_id: int, members: list[int], at: datetime | None = None
) -> None:
    """Makes the members' own entries the team's, and charges each member for all of them.

    What a member paid for in an earlier team is charged too, but shown only if its sender is
    here. Over the limit, it refuses and changes nothing.
    """
    quotas = {member: quota_of(db, member, round_, at) for member in members}
    entries = select(Submission.id).filter_by(team_id=team_id, round_id=round_.id)
    pooled = pooled_attempts(round_, list(quotas.values()), db.scalars(entries).all())
    for member, quota in quotas.items():
        new = [id_ for id_ in pooled if id_ not in quota.spent]
        for number, submission_id in enumerate(new, len(quota.spent) + 1):
            charge(db, round_, member, submission_id, number, is_readable=False)
    sent_here = Submission.id.in_(pooled) & Submission.user_id.in_(members)
    db.execute(
        update(Attempt)
        .where(Attempt.user_id.in_(members), ~Attempt.is_readable)
        .where(Attempt.submission_id.in_(select(Submission.id).where(sent_here)))
        .values(is_readable=True)
    )
    own = update(Submission).where(sent_here, Submission.team_id.is_(None))
    db.execute(own.values(team_id=team_id))


def unpool(db: Db, team: Team, leaver: int, staying: list[int], round_ids: list[int]) -> None:
    """Divides entries and grants after someone has left, in the rounds that still run.

    Where the team has submitted, everything stays the team's. Elsewhere, an entry goes back to its
    sender, or the team they are in now, once nobody in this one has paid for it.
    """
    joint = aliased(Submission)

    def has_submitted(row: type[Submission] | type[Grant]) -> Exists:
        made = select(joint.id).filter_by(team_id=team.id, made_by_team=True)
        return made.where(joint.round_id == row.round_id).exists()

    paid_for = select(Attempt.submission_id).where(Attempt.user_id.in_(staying))
    present_team = select(Membership.team_id).where(
        Membership.user_id == Submission.user_id, Membership.challenge_id == team.challenge_id
    )
    db.execute(
        update(Submission)
        .where(Submission.team_id == team.id, Submission.round_id.in_(round_ids))
        .where(~has_submitted(Submission), Submission.id.not_in(paid_for))
        .where(Submission.user_id.in_(select(User.id).where(User.deleted_at.is_(None))))
        .values(team_id=present_team.scalar_subquery())
    )
    if staying:
        grants = update(Grant).where(Grant.user_id == leaver, Grant.round_id.in_(round_ids))
        db.execute(grants.where(has_submitted(Grant)).values(user_id=staying[0]))
