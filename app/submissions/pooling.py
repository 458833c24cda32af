"""What becomes of entries, attempts and grants when a team's members change."""

from sqlalchemy import Exists, select, update
from sqlalchemy.orm import aliased

from app.core.errors import Conflict
from app.core.site import Db
from app.models.accounts import User
from app.models.challenges import CHOICES, Round
from app.models.submissions import Attempt, Grant, Submission
from app.models.teams import Membership, Team
from app.submissions.choices import update_choices
from app.submissions.ledger import Spent
from app.submissions.standing import Standing


def over_the_limit(standing: Standing) -> list[Spent]:
    """Lists the members' latest submissions, as many as they have over the limit together."""
    ordinary = standing.ordinary
    # The limit may have been lowered, which stops nobody who has already paid for everything.
    paid = [sum(member in each.payers for each in ordinary) for member in standing.entrant.members]
    return ordinary[max(standing.round.phase.attempts, *paid) :]


def pooling_refusal(standing: Standing) -> Conflict | None:
    """Says why the members cannot pool their attempts, if their grants do not cover the excess.

    Nor can they pool more private scores than one entrant may have.
    """
    scored = [each for each in standing.spent if each.choice == "scored"]
    had = [sum(member in each.payers for each in scored) for member in standing.entrant.members]
    if len(scored) > max(CHOICES, *had):
        return Conflict(
            f"Together you have had {len(scored)} entries scored on the private part in "
            f"{standing.round.track.name}, {standing.round.phase.name}, and a team has {CHOICES}."
        )
    excess, round_ = len(over_the_limit(standing)) - len(standing.grants), standing.round
    if excess <= 0:
        return None
    return Conflict(
        f"Together you have spent {len(standing.spent)} attempts in {round_.track.name}, "
        f"{round_.phase.name}, and a team has {len(standing.spent) - excess}."
    )


def pool_within_limit(db: Db, standing: Standing) -> None:
    """Pools what `pooling_refusal` allows. Grants pay for what is over the limit."""
    for grant, submission in zip(standing.grants, over_the_limit(standing), strict=False):
        db.find(Grant, grant.id).submission_id = submission.id
    pool(db, standing)


def pool(db: Db, standing: Standing) -> None:
    """Makes the members' own entries the team's, and charges each member for all of them.

    What a member paid for in an earlier team is charged too, but shown only if its sender is here.
    """
    members, spent = standing.entrant.members, standing.spent
    for member in members:
        unpaid = [each.id for each in spent if member not in each.payers]
        for number, submission_id in enumerate(unpaid, len(spent) - len(unpaid) + 1):
            place = {"user_id": member, "round_id": standing.round.id, "number": number}
            db.add(Attempt(submission_id=submission_id, is_readable=False, **place))
    if sent_here := [each.id for each in spent if each.sender_id in members]:
        charges = update(Attempt).where(Attempt.submission_id.in_(sent_here), ~Attempt.is_readable)
        db.execute(charges.where(Attempt.user_id.in_(members)).values(is_readable=True))
        own = update(Submission).where(Submission.id.in_(sent_here), Submission.team_id.is_(None))
        db.execute(own.values(team_id=standing.entrant.team_id))
        update_choices(db, standing.round, standing.user_id, standing.entrant.team_id)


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
    for round_id in round_ids:
        update_choices(db, db.find(Round, round_id))
    if staying:
        grants = update(Grant).where(Grant.user_id == leaver, Grant.round_id.in_(round_ids))
        db.execute(grants.where(has_submitted(Grant)).values(user_id=staying[0]))
