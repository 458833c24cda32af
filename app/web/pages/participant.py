"""The dashboard, the team and the paper."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from app.challenges.catalogue import list_challenges
from app.challenges.posts import posts_of
from app.core.files import DOCUMENT_BYTES
from app.core.text import Email, Line
from app.submissions import papers, teams
from app.submissions.progress import progress_in
from app.web import bodies
from app.web.access import Access, accepts, routes
from app.web.downloads import send_file
from app.web.visit import Visiting

signed_in, approved = routes(Access.SIGNED_IN), routes(Access.APPROVED, "/c/{slug}")


@signed_in.get("/dashboard")
def find_dashboard(visit: Visiting) -> Response:
    challenges = list_challenges(visit.db, visit.actor)
    if visit.actor.is_organiser or visit.actor.needs_authenticator:
        return visit.done(to="/admin")
    if len(challenges) == 1:
        return visit.done(to=f"/c/{challenges[0].slug}/dashboard")
    return visit.page("challenges.html", challenges=challenges, target="/dashboard")


@signed_in.get("/c/{slug}/dashboard")
def dashboard(visit: Visiting) -> Response:
    db, actor, challenge = visit.db, visit.actor, visit.challenge
    progress = progress_in(db, actor, challenge)
    team = teams.team_state(db, actor, challenge) if progress.eula == "approved" else None
    return visit.page(
        "challenge/dashboard.html",
        challenge=challenge,
        progress=progress,
        team=team,
        announcements=posts_of(db, challenge, "announcement"),
        most_bytes=DOCUMENT_BYTES,
    )


@approved.get("/team")
def team(visit: Visiting) -> Response:
    state = teams.team_state(visit.db, visit.actor, visit.challenge)
    return visit.page("challenge/team.html", challenge=visit.challenge, team=state)


@approved.post("/team")
def create_team(visit: Visiting, name: Annotated[Line, Form()]) -> Response:
    teams.create_team(visit.db, visit.actor, visit.challenge, name)
    return visit.done("Your team is created. Invite its members before you submit.")


@approved.post("/team/invitations")
def invite(visit: Visiting, email: Annotated[Email, Form()]) -> Response:
    teams.invite(visit.db, visit.actor, visit.challenge, email)
    return visit.done("Invited. They can accept on their own team page once they are approved.")


@approved.post("/team/invitations/{invitation_id}/accept")
def accept(visit: Visiting, invitation_id: int) -> Response:
    teams.accept(visit.db, visit.actor, visit.challenge, invitation_id)
    return visit.done("You have joined the team.")


@approved.post("/team/invitations/{invitation_id}/drop")
def drop(visit: Visiting, invitation_id: int) -> Response:
    teams.drop_invitation(visit.db, visit.actor, visit.challenge, invitation_id)
    return visit.done("The invitation is gone.")


@approved.post("/team/leave")
def leave(visit: Visiting) -> Response:
    teams.leave(visit.db, visit.actor, visit.challenge)
    return visit.done("You have left the team.")


@approved.post("/paper")
@accepts(bodies.a_document)
def upload_paper(visit: Visiting, title: Annotated[Line, Form()], file: UploadFile) -> Response:
    papers.upload_paper(visit.db, visit.actor, visit.challenge, title, file.file)
    return visit.done("Your paper is in.")


@signed_in.get("/papers/{paper_id}/file")
def paper_file(visit: Visiting, paper_id: int) -> Response:
    return send_file(visit, papers.paper_file(visit.db, visit.actor, paper_id))
