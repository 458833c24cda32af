"""Status, teams and papers."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from app.challenges.lookup import list_challenges
from app.core.text import Line
from app.dashboard.progress import RoundProgress, progress_in
from app.dashboard.steps import next_step
from app.datasets.extras import download_extra
from app.papers.papers import PaperReceipt, own_paper, upload_paper
from app.teams import invitations, teams
from app.web.api import schemas
from app.web.api.routers import CHALLENGE, api_routes, as_json, binary
from app.web.http import bodies
from app.web.http.access import Access, accepts
from app.web.http.context import Context, RequestContext
from app.web.http.files import send_file

signed_in, approved = api_routes(Access.SIGNED_IN), api_routes(Access.APPROVED, CHALLENGE)


@signed_in.get("/me", response_model=schemas.Me)
def who_am_i(context: Context) -> Response:
    """Whose token this is, and which challenges there are."""
    names = [
        schemas.ChallengeName(c.slug, c.name) for c in list_challenges(context.db, context.actor)
    ]
    return as_json(schemas.Me(context.actor.name, context.actor.email, names))


@signed_in.get(CHALLENGE + "/status", response_model=schemas.Status)
def status(context: Context) -> Response:
    """The dashboard: next step, attempts left, downloads with their SHA-256, and submissions."""
    progress = progress_in(context.db, context.actor, context.challenge)
    step = next_step(context.challenge, progress)
    tracks = [_track_status(each, True) for each in progress.current]
    tracks += [_track_status(each, False) for each in progress.others]
    return as_json(
        schemas.Status(progress.eula, step.text, tracks, progress.paper, progress.extras)
    )


def _track_status(progress: RoundProgress, is_current: bool) -> schemas.TrackStatus:
    phase, standing = progress.round.phase, progress.standing
    return schemas.TrackStatus(
        track=progress.round.track.slug,
        name=progress.round.track.name,
        phase=phase.slug,
        phase_name=phase.name,
        is_current=is_current,
        state=standing.state,
        test_release_at=phase.test_release_at,
        closes_at=phase.closes_at,
        extended_until=standing.extended_until,
        attempts_allowed=standing.allowed,
        attempts_left=standing.left,
        attempts_per_day=phase.attempts_per_day,
        next_attempt_at=standing.next_attempt_at,
        refusal=str(standing.refusal or "") or None,
        unranked=standing.unranked,
        rank=progress.rank.rank if progress.rank else None,
        has_private_part=bool(progress.round.private_part_id),
        choices_left=standing.choices_left,
        downloads=progress.downloads,
        submissions=progress.receipts,
    )


@approved.get("/extras/{extra_id}", **binary("application/octet-stream", statuses=(200, 206)))
def download_extra_file(context: Context, extra_id: int) -> Response:
    """One of the further files that the status lists under `extras`. Resume with `Range`."""
    is_recorded = context.request.method != "HEAD"
    found = download_extra(context.db, context.actor, context.challenge, extra_id, is_recorded)
    return send_file(context, found)


def _team(context: RequestContext) -> Response:
    return as_json(teams.team_state(context.db, context.actor, context.challenge))


@approved.get("/team", response_model=teams.TeamState)
def get_team(context: Context) -> Response:
    """Your team, if any, and the invitations sent and received."""
    return _team(context)


@approved.post("/team", response_model=teams.TeamState)
def create_team(context: Context, team: schemas.TeamName) -> Response:
    """Forms a team. The attempts that you have already spent count against it."""
    teams.create_team(context.db, context.actor, context.challenge, team.name)
    return _team(context)


@approved.patch("/team", response_model=teams.TeamState)
def rename_team(context: Context, team: schemas.TeamName) -> Response:
    """Renames your team. Final rankings keep the name that it had."""
    teams.rename_team(context.db, context.actor, context.challenge, team.name)
    return _team(context)


@approved.delete("/team", response_model=teams.TeamState)
def leave_team(context: Context) -> Response:
    """Leaves your team. No attempt comes back.

    It is refused if the team has had other members and has submitted in a phase that is running.
    """
    teams.leave(context.db, context.actor, context.challenge)
    return _team(context)


@approved.post("/team/invitations", response_model=teams.TeamState)
def invite_to_team(context: Context, invitee: schemas.Invitee) -> Response:
    """Invites someone by address. The reply does not show whether the address has an account.

    Someone with whom the team would take no rank can join only if `accept_unranked` is true.
    """
    db, actor = context.db, context.actor
    invitations.invite(db, actor, context.challenge, invitee.email, invitee.accept_unranked)
    return _team(context)


@approved.post("/team/invitations/{invitation_id}/accept", response_model=teams.TeamState)
def accept_invitation(context: Context, invitation_id: int) -> Response:
    """Joins the team. The invitation's `attempts_spent` then count against you too, for good."""
    teams.accept(context.db, context.actor, context.challenge, invitation_id)
    return _team(context)


@approved.delete("/team/invitations/{invitation_id}", response_model=teams.TeamState)
def drop_invitation(context: Context, invitation_id: int) -> Response:
    """Declines an invitation, or takes back one that your team sent."""
    invitations.drop_invitation(context.db, context.actor, context.challenge, invitation_id)
    return _team(context)


@approved.put("/paper", response_model=PaperReceipt)
@accepts(bodies.a_document)
def put_paper(context: Context, title: Annotated[Line, Form()], file: UploadFile) -> Response:
    """Uploads a PDF as your paper, or as your team's. It replaces the earlier one."""
    upload_paper(context.db, context.actor, context.challenge, title, file.file)
    return as_json(own_paper(context.db, context.actor, context.challenge))
