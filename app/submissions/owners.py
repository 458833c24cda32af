"""Who is behind an entry. Being charged for it is not enough, nor is joining its team later."""

from sqlalchemy import exists, select

from app.models.submissions import Attempt, Submission
from app.models.teams import Membership

_IS_SENDER = Attempt.user_id == Submission.user_id
_IS_MEMBER = exists().where(
    Membership.user_id == Attempt.user_id, Membership.team_id == Submission.team_id
)
_WAS_MEMBER = Submission.made_by_team & Attempt.is_readable

# Pairs each submission with its sender, and with the members of its team who paid for it.
OWNERS = (
    select(Attempt.user_id, Attempt.submission_id)
    .join(Submission, Submission.id == Attempt.submission_id)
    .where(_IS_SENDER | _IS_MEMBER | _WAS_MEMBER)
)
