"""Deletes an account's personal data. Its attempts stay spent and its scores stay ranked."""

from sqlalchemy import delete, select, update

from app.accounts import passwords
from app.accounts.management import has_admin
from app.accounts.models import Credential, Organiser, User
from app.audit.log import record
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.files import erase
from app.core.site import Db
from app.eula.models import Agreement
from app.mail.outbox import forget_recipient
from app.papers.models import Paper
from app.submissions.drafts import discard_drafts
from app.submissions.models import Attempt, Draft, Submission
from app.teams.models import Invitation, Membership, Team
from app.teams.teams import remove_member, teams_of

DELETED = "Deleted account"


def delete_account(db: Db, actor: Actor, user_id: int, password: str) -> None:
    """One's own, or as an organiser anyone's. `password` is the actor's."""
    if user_id != actor.user_id:
        actor.require_admin()
    passwords.confirm(db, actor, password)
    with db.writing():
        user = db.find(User, user_id)
        if user.is_admin and not has_admin(db, besides=user.id):
            raise Conflict("You are the last administrator. Promote someone else first.")
        forget_recipient(db, user.email)
        db.execute(delete(Invitation).filter_by(email=user.email))
        db.execute(delete(Credential).filter_by(user_id=user.id))
        db.execute(delete(Organiser).filter_by(user_id=user.id))
        discard_drafts(db, Draft.user_id == user.id)
        _erase_documents(db, user)
        teams = teams_of(db, user.id)
        for team in teams:
            remove_member(db, actor, team.id, user.id)
        _anonymise_entries(db, user)
        user.name, user.email = DELETED, f"deleted account {user.id}"
        user.institution = user.country = user.password_hash = ""
        user.totp_secret = user.verified_at = None
        user.is_admin, user.deleted_at = False, db.now
        _anonymise_orphaned_teams(db, user, [team.id for team in teams])
        record(db, actor, "account.deleted", user_id=user.id)


def _erase_documents(db: Db, user: User) -> None:
    for agreement in db.scalars(select(Agreement).filter_by(user_id=user.id)).all():
        file_id, agreement.file_id, agreement.reason = agreement.file_id, None, ""
        if agreement.state in ("pending", "approved"):
            agreement.state = "erased"
        erase(db, file_id)
    for paper in db.scalars(select(Paper).filter_by(user_id=user.id)).all():
        db.delete(paper)
        erase(db, paper.file_id)


def _anonymise_entries(db: Db, user: User) -> None:
    entries = select(Submission).filter_by(user_id=user.id, is_reference=False)
    for entry in db.scalars(entries).all():
        # Folder and file names often hold a name. The parsed predictions are enough to rescore.
        file_id, entry.file_id, entry.file_name = entry.file_id, None, ""
        if not entry.team_id:
            entry.fixed_name = DELETED
            entry.method = entry.description = entry.paper_url = entry.training_data = ""
        erase(db, file_id)


def _anonymise_orphaned_teams(db: Db, user: User, last_teams: list[int]) -> None:
    """Of the user's teams, past and present, those that now stand for nobody else."""
    charges = select(Submission.team_id).join(Attempt).join(User, User.id == Attempt.user_id)
    own = Team.id.in_(last_teams) | Team.id.in_(charges.where(User.id == user.id))
    for team in db.scalars(select(Team).where(own)).all():
        members = select(Membership.team_id).join(User).where(Membership.team_id == team.id)
        people = (members, charges.where(Submission.team_id == team.id))
        if not any(db.scalar(each.where(User.deleted_at.is_(None))) for each in people):
            team.name = f"Deleted team {team.id}"
            blank = dict.fromkeys(("method", "description", "paper_url", "training_data"), "")
            entries = update(Submission).filter_by(team_id=team.id)
            db.execute(entries.values(fixed_name=team.name, **blank))
