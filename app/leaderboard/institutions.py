"""The institutions behind each entry: today's, or those that a final ranking has frozen."""

from sqlalchemy import bindparam, delete, select

from app.core.site import Db
from app.models.accounts import User
from app.models.challenges import Round
from app.models.leaderboard import Affiliation
from app.models.submissions import Attempt, Submission
from app.submissions.owners import OWNERS

# A fixed name in a ranking that is not final is that of a deleted account.
_PRESENT = (
    OWNERS.with_only_columns(Attempt.submission_id, User.institution, User.id)
    .join(User, User.id == Attempt.user_id)
    .where(Attempt.round_id == bindparam("round"), User.institution != "")
    .where(Submission.fixed_name.is_(None), Attempt.submission_id >= bindparam("first"))
    .order_by(User.id)
)
_FROZEN = (
    select(Affiliation.submission_id, Affiliation.institution, Affiliation.user_id)
    .join(Submission)
    .where(Submission.round_id == bindparam("round"), Submission.id >= bindparam("first"))
    .order_by(Affiliation.id)
)


def institutions_in(db: Db, round_: Round, first: int) -> dict[int, str]:
    """Names the institutions of each submission's entrant, by its id from `first` on."""
    query = _FROZEN if round_.phase.finalised_at else _PRESENT
    found: dict[int, str] = {}
    sought = {"round": round_.id, "first": first}
    for submission_id, institution, _ in db.connection().execute(query, sought).all():
        if submission_id not in found:
            found[submission_id] = institution
        elif institution not in found[submission_id].split("; "):
            found[submission_id] += f"; {institution}"
    return found


def freeze_institutions(db: Db, round_: Round) -> None:
    """Keeps today's institutions for a final ranking. Call it before the names are fixed."""
    present = db.execute(_PRESENT, {"round": round_.id, "first": 0}).all()
    for submission_id, institution, user_id in present:
        db.add(Affiliation(submission_id=submission_id, user_id=user_id, institution=institution))


def forget_institution(db: Db, user: User) -> None:
    """Takes a user's institution out of every final ranking. Their teammates' stay."""
    db.execute(delete(Affiliation).filter_by(user_id=user.id))
