"""Deletes an account's personal data. Its attempts stay spent and its scores stay ranked."""

from sqlalchemy import delete, select, update

from app.accounts import addresses, passwords
from app.accounts.management import describe_account, has_admin
from app.audit.log import record
from app.core.actor import Actor
from app.core.engine import empty_log
from app.core.errors import Conflict
from app.core.files import erase
from app.core.site import Db
from app.leaderboard.institutions import forget_institution
from app.mail.outbox import forget_person
from app.models.accounts import Credential, User
from app.models.eula import Agreement, PaperCopy
from app.models.papers import Paper
from app.models.submissions import Attempt, Draft, Submission
from app.models.teams import Invitation, Membership, Team
from app.roles.administrators import end_roles
from app.submissions.details import Details
from app.submissions.drafts import discard_drafts
from app.teams.teams import end_memberships

DELETED = "Deleted account"


def delete_account(db: Db, actor: Actor, user_id: int, password: str) -> None:
    """Deletes one's own account, or as an administrator anyone's. `password` is the actor's."""
    if user_id != actor.user_id:
        actor.require_admin()
    passwords.confirm(db, actor, password)
    with db.writing():
        user = db.find(User, describe_account(db, actor, user_id).id)
        if user.is_admin and not has_admin(db, besides=user.id):
            raise Conflict("You are the last administrator. Promote someone else first.")
        forget_person(db, user)
        db.execute(delete(Invitation).filter_by(email=user.email))
        db.execute(delete(Credential).filter_by(user_id=user.id))
        db.execute(delete(PaperCopy).filter_by(email_digest=user.email_digest))
        end_roles(db, user)
        discard_drafts(db, Draft.user_id == user.id)
        last_teams = end_memberships(db, actor, user)
        _erase_documents(db, user)
        _anonymise_entries(db, user)
        forget_institution(db, user)
        addresses.retire(db, user)
        user.name, user.deleted_at = DELETED, db.now
        user.institution = user.country = user.password_hash = ""
        user.totp_secret = user.verified_at = user.disabled_at = None
        _anonymise_orphaned_teams(db, user, last_teams)
        record(db, actor, "account.deleted", user_id=user.id)
        db.after_commit.append(lambda: empty_log(db.site.engine))


def _erase_documents(db: Db, user: User) -> None:
    for agreement in db.scalars(select(Agreement).filter_by(user_id=user.id)).all():
        file_id, agreement.file_id = agreement.file_id, None
        # A revocation still holds if the address comes back, so organisers need to know why.
        if agreement.state != "revoked":
            agreement.reason = ""
        agreement.name, agreement.institution, agreement.country = DELETED, "", ""
        if agreement.state in ("pending", "approved", "outdated"):
            agreement.state = "erased"
        erase(db, file_id)
    # A team's paper stays with the team. Its last member has been handed it, so then it goes.
    for paper in db.scalars(select(Paper).filter_by(user_id=user.id, team_id=None)).all():
        db.delete(paper)
        erase(db, paper.file_id)


def _anonymise_entries(db: Db, user: User) -> None:
    entries = select(Submission).filter_by(user_id=user.id, is_reference=False)
    for entry in db.scalars(entries).all():
        # Folder and file names often hold a name. The parsed predictions are enough to rescore.
        file_id, entry.file_id, entry.file_name = entry.file_id, None, ""
        if not entry.team_id:
            entry.fixed_name = DELETED
            for field in Details.model_fields:
                setattr(entry, field, "")
        erase(db, file_id)


def _anonymise_orphaned_teams(db: Db, user: User, last_teams: list[int]) -> None:
    """Anonymises the user's teams, past and present, that have no other member."""
    charges = select(Submission.team_id).join(Attempt).join(User, User.id == Attempt.user_id)
    own = Team.id.in_(last_teams) | Team.id.in_(charges.where(User.id == user.id))
    for team in db.scalars(select(Team).where(own)).all():
        members = select(Membership.team_id).join(User).where(Membership.team_id == team.id)
        people = (members, charges.where(Submission.team_id == team.id))
        if not any(db.scalar(each.where(User.deleted_at.is_(None))) for each in people):
            team.name = f"Deleted team {team.id}"
            blank = dict.fromkeys(Details.model_fields, "")
            entries = update(Submission).filter_by(team_id=team.id)
            db.execute(entries.values(fixed_name=team.name, **blank))
