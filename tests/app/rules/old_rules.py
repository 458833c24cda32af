"""Faulty rules of the last release, each put back, to show that the machine can find them."""

from sqlalchemy import select

from app.leaderboard import board
from app.models.submissions import Grant, Submission
from app.submissions import changes
from app.submissions.standing import Standing
from app.teams import invitations, teams


def an_extension_hides_the_board(patch):
    view_for = board.view_for

    def old(db, actor, round_):
        unused = select(Grant.id).filter_by(round_id=round_.id, submission_id=None)
        is_extended = db.scalar(unused.where(Grant.ends_at > db.now))
        if not actor.id and is_extended and round_.phase.feedback == "none":
            return None
        return view_for(db, actor, round_)

    patch.setattr(board, "view_for", old)


def an_extension_is_spent_only_after_the_deadline(patch):
    next_grant = Standing.next_grant.fget

    def old(standing):
        grant = next_grant(standing)
        return None if grant and grant.ends_at and not standing.is_extended else grant

    def allowed(standing):
        granted = len(standing.spent) - len(standing.ordinary) + len(standing.grants)
        return standing.round.phase.attempts + granted

    def left(standing):
        unspent = max(0, standing.allowed - len(standing.spent))
        return min(unspent, len(standing.extensions)) if standing.is_extended else unspent

    # It leaves the lowered limits alone, which the last release made up for with further grants.
    for name, rule in (("next_grant", old), ("allowed", allowed), ("left", left)):
        new = getattr(Standing, name).fget

        def either(standing, rule=rule, new=new):
            excess = len(standing.ordinary) - standing.round.phase.attempts
            return (rule if standing.extensions and excess <= 1 else new)(standing)

        patch.setattr(Standing, name, property(either))


def the_daily_limit_holds_for_granted_attempts(patch):
    def old(standing):
        return standing._end_of_spent_day if standing.state == "open" and standing.left else None

    patch.setattr(Standing, "next_attempt_at", property(old))


def every_later_phase_limits_the_team(patch):
    for module in (invitations, teams):
        patch.setattr(module, "limiting", list)


def withdrawing_ends_a_disqualification(patch):
    set_withdrawn = changes.set_withdrawn

    def old(db, actor, submission_id, is_withdrawn):
        with db.writing():
            if actor.is_admin and is_withdrawn:
                db.find(Submission, submission_id).status = "withdrawn"
            set_withdrawn(db, actor, submission_id, is_withdrawn)

    patch.setattr(changes, "set_withdrawn", old)


OLD_RULES = [
    an_extension_hides_the_board,
    an_extension_is_spent_only_after_the_deadline,
    the_daily_limit_holds_for_granted_attempts,
    every_later_phase_limits_the_team,
    withdrawing_ends_a_disqualification,
]
