"""Status, teams and papers."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from app.challenges.catalogue import list_challenges
from app.core.text import Line
from app.submissions import teams
from app.submissions.papers import PaperReceipt, own_paper, upload_paper
from app.submissions.progress import RoundProgress, progress_in
from app.web import bodies
from app.web.access import Access, accepts
from app.web.api import shapes
from app.web.api.routers import CHALLENGE, api_routes, as_json
from app.web.visit import Visit, Visiting

signed_in, approved = api_routes(Access.SIGNED_IN), api_routes(Access.APPROVED, CHALLENGE)


@signed_in.get("/me", response_model=shapes.Me)
def who_am_i(visit: Visiting) -> Response:
    """Whose token this is, and which challenges there are."""
    names = [shapes.ChallengeName(c.slug, c.name) for c in list_challenges(visit.db, visit.actor)]
    return as_json(shapes.Me(visit.actor.name, visit.actor.email, names))


@signed_in.get(CHALLENGE + "/status", response_model=shapes.Status)
def status(visit: Visiting) -> Response:
    """The dashboard: next step, attempts left, downloads with their SHA-256, and submissions."""
    progress = progress_in(visit.db, visit.actor, visit.challenge)
    tracks = [_track_status(each, True) for each in progress.current]
    tracks += [_track_status(each, False) for each in progress.others]
    return as_json(shapes.Status(progress.eula, progress.next_step.text, tracks, progress.paper))


def _track_status(progress: RoundProgress, is_current: bool) -> shapes.TrackStatus:
    phase = progress.round.phase
    return shapes.TrackStatus(
        progress.round.track.kind,
        phase.slug,
        is_current,
        progress.state,
        phase.test_release_at,
        phase.closes_at,
        progress.attempts_allowed,
        progress.attempts_left,
        progress.downloads,
        progress.receipts,
    )


def _team(visit: Visit) -> Response:
    return as_json(teams.team_state(visit.db, visit.actor, visit.challenge))


@approved.get("/team", response_model=teams.TeamState)
def get_team(visit: Visiting) -> Response:
    """Your team, if any, and the invitations sent and received."""
    return _team(visit)


@approved.post("/team", response_model=teams.TeamState)
def create_team(visit: Visiting, team: shapes.TeamName) -> Response:
    """Attempts that you have already spent come along."""
    teams.create_team(visit.db, visit.actor, visit.challenge, team.name)
    return _team(visit)


@approved.delete("/team", response_model=teams.TeamState)
def leave_team(visit: Visiting) -> Response:
    """Refused once the team has submitted in a running phase. No attempt comes back."""
    teams.leave(visit.db, visit.actor, visit.challenge)
    return _team(visit)


@approved.post("/team/invitations", response_model=teams.TeamState)
def invite_to_team(visit: Visiting, invitee: shapes.Invitee) -> Response:
    """The reply is the same whether or not the address has an account."""
    teams.invite(visit.db, visit.actor, visit.challenge, invitee.email)
    return _team(visit)


@approved.post("/team/invitations/{invitation_id}/accept", response_model=teams.TeamState)
def accept_invitation(visit: Visiting, invitation_id: int) -> Response:
    """The attempts that the team has spent then count against you too, for good."""
    teams.accept(visit.db, visit.actor, visit.challenge, invitation_id)
    return _team(visit)


@approved.delete("/team/invitations/{invitation_id}", response_model=teams.TeamState)
def drop_invitation(visit: Visiting, invitation_id: int) -> Response:
    """Declines an invitation, or takes back one that your team sent."""
    teams.drop_invitation(visit.db, visit.actor, visit.challenge, invitation_id)
    return _team(visit)


@approved.put("/paper", response_model=PaperReceipt)
@accepts(bodies.a_document)
def put_paper(visit: Visiting, title: Annotated[Line, Form()], file: UploadFile) -> Response:
    """A PDF, which replaces your earlier one. Your team sees its newest."""
    upload_paper(visit.db, visit.actor, visit.challenge, title, file.file)
    return as_json(own_paper(visit.db, visit.actor, visit.challenge))
