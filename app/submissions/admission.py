"""Says why somebody may not spend an attempt."""

from sqlalchemy import bindparam, select

from app.core.actor import Actor
from app.core.errors import Conflict, Forbidden
from app.core.formats import readable_time
from app.core.site import Db
from app.models.accounts import Organiser, User
from app.models.challenges import Challenge, Round
from app.submissions.attempts import Quota

# Read from the tables, since an actor has no role until an authenticator is set up.
_ORGANISERS_AMONG = select(User.id, User.name).where(
    User.id.in_(bindparam("users", expanding=True)),
    User.is_admin
    | User.id.in_(
        select(Organiser.user_id).where(Organiser.challenge_id == bindparam("challenge"))
    ),
)


def require_no_organiser(db: Db, actor: Actor, challenge: Challenge, members: list[int]) -> None:
    """Keeps those who can see the test labels' scores by video from competing."""
    sought = {"users": members, "challenge": challenge.id}
    names = {row.id: row.name for row in db.connection().execute(_ORGANISERS_AMONG, sought)}
    if actor.id in names:
        raise Forbidden(
            "Organisers do not compete in their own challenge. To list a system beside the "
            "entries, add it as a baseline under Settings, Results."
        )
    if names:
        raise Forbidden(
            f"{', '.join(names.values())} now organises this challenge, so the team cannot "
            "compete. Ask an organiser to take them out of the team."
        )


def require_team_size(round_: Round, members: int) -> None:
    phase = round_.phase
    if phase.team_size and members > phase.team_size:
        limit = "no teams" if phase.team_size == 1 else f"teams of up to {phase.team_size} people"
        raise Conflict(f"“{phase.name}” allows {limit}, and {members} people are too many.")


def require_attempt(db: Db, actor: Actor, round_: Round, quota: Quota) -> None:
    """Raises unless the actor can spend an attempt at the instant that the quota is for."""
    phase = round_.phase
    require_no_organiser(db, actor, round_.challenge, quota.members)
    if not quota.is_extended:
        round_.require_open(quota.at)
    require_team_size(round_, len(quota.members))
    if not quota.left:
        raise Conflict(
            f"No attempts are left: all {quota.allowed} for this track and phase are spent."
        )
    if quota.next_attempt_at:
        spent = f"The day's attempts are spent: this phase allows {phase.attempts_per_day} a day."
        if phase.has_closed(quota.next_attempt_at):
            raise Conflict(f"{spent} It closes before the next day begins.")
        midnight = readable_time(quota.next_attempt_at, phase.time_zone)
        raise Conflict(f"{spent} The next day begins on {midnight}.")
