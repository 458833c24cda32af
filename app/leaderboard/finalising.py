"""Freezes a phase's ranking."""

from sqlalchemy import func, select, update

from app.audit.log import record
from app.challenges.catching_up import wait_for_uploads
from app.challenges.lookup import get_phase
from app.challenges.rounds import rounds_of
from app.core.actor import Actor
from app.core.errors import Conflict
from app.core.site import Db
from app.labels.versions import waiting_fixes
from app.leaderboard.institutions import freeze_institutions
from app.models.accounts import User
from app.models.challenges import Challenge, Phase
from app.models.submissions import Submission
from app.models.teams import Team
from app.submissions.owners import entered_by_organisers


def finalise(db: Db, actor: Actor, challenge: Challenge, slug: str) -> None:
    """Pins the label versions, the ranks, and the entrants' names and institutions, for good."""
    actor.require_organiser(challenge.id)
    wait_for_uploads(db, _closed_phase(db, challenge, slug))
    with db.writing():
        phase = _closed_phase(db, challenge, slug)
        rounds = [each for each in rounds_of(db, actor, challenge.slug) if each.phase is phase]
        waiting = {fix.test_set_id: fix.number for fix in waiting_fixes(db, challenge)}
        for round_ in rounds:
            if round_.loaded_set and (number := waiting.get(round_.loaded_set.id)):
                raise Conflict(
                    f"Label version {number} of {round_.track.name} is not in force. Under Data "
                    "and labels, put it in force or set it aside; then make the ranking final."
                )
            round_.final_label_version = round_.label_version
            freeze_institutions(db, round_)
            by_organisers = Submission.id.in_(entered_by_organisers(db, round_))
            db.execute(update(Submission).where(by_organisers).values(unranked="organiser"))
        phase.finalised_at = db.now
        team = select(Team.name).where(Team.id == Submission.team_id).scalar_subquery()
        user = select(User.name).where(User.id == Submission.user_id).scalar_subquery()
        db.execute(
            update(Submission)
            .where(Submission.round_id.in_([round_.id for round_ in rounds]))
            .values(fixed_name=func.coalesce(Submission.fixed_name, team, user))
        )
        record(db, actor, "phase.finalised", slug, challenge_id=challenge.id)


def _closed_phase(db: Db, challenge: Challenge, slug: str) -> Phase:
    phase = get_phase(db, challenge, slug)
    if phase.state(db.now) != "closed":
        raise Conflict("Only a phase whose deadline has passed can be made final, and once.")
    return phase
