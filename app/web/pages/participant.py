"""The dashboard, the team and the paper."""

from typing import Annotated

from fastapi import Form, Response, UploadFile

from app.challenges.lookup import list_challenges
from app.core.files import DOCUMENT_BYTES
from app.core.text import Email, Line, OptionalLine
from app.dashboard.progress import progress_in
from app.dashboard.steps import next_step
from app.organising.posts import posts_of
from app.papers import papers
from app.teams import invitations, teams
from app.web.http import bodies
from app.web.http.access import Access, accepts, routes
from app.web.http.context import Context
from app.web.http.files import send_file

signed_in, approved = routes(Access.SIGNED_IN), routes(Access.APPROVED, "/c/{slug}")


@signed_in.get("/dashboard")
def find_dashboard(context: Context) -> Response:
    actor = context.actor
    if actor.needs_authenticator or (actor.organises_any and not actor.previewed):
        return context.done(to="/admin")
    challenges = list_challenges(context.db, actor)
    if len(challenges) == 1:
        return context.done(to=f"/c/{challenges[0].slug}/dashboard")
    return context.page("challenges.html", challenges=challenges, target="/dashboard")


@signed_in.get("/c/{slug}/dashboard")
def dashboard(context: Context) -> Response:
    db, actor, challenge = context.db, context.actor, context.challenge
    progress = progress_in(db, actor, challenge)
    team = teams.team_state(db, actor, challenge) if progress.eula == "approved" else None
    return context.page(
        "challenge/dashboard.html",
        challenge=challenge,
        progress=progress,
        step=next_step(challenge, progress),
        team=team,
        announcements=posts_of(db, challenge, "announcement"),
        most_bytes=DOCUMENT_BYTES,
    )


@approved.get("/team")
def team(context: Context) -> Response:
    state = teams.team_state(context.db, context.actor, context.challenge)
    return context.page("challenge/team.html", challenge=context.challenge, team=state)


@approved.post("/team")
def create_team(context: Context, name: Annotated[Line, Form()]) -> Response:
    teams.create_team(context.db, context.actor, context.challenge, name)
    return context.done("Your team is created. Now invite its members.")


@approved.post("/team/name")
def rename_team(context: Context, name: Annotated[Line, Form()]) -> Response:
    teams.rename_team(context.db, context.actor, context.challenge, name)
    return context.done("The team is renamed.")


@approved.post("/team/invitations")
def invite(
    context: Context,
    email: Annotated[Email, Form()],
    accept_unranked: Annotated[bool, Form()] = False,
) -> Response:
    invitations.invite(context.db, context.actor, context.challenge, email, accept_unranked)
    return context.done("Invited. They can accept on their own team page once they are approved.")


@approved.post("/team/invitations/{invitation_id}/accept")
def accept(context: Context, invitation_id: int, shown: Annotated[str, Form()] = "") -> Response:
    teams.accept(context.db, context.actor, context.challenge, invitation_id, shown)
    return context.done("You have joined the team.")


@approved.post("/team/invitations/{invitation_id}/drop")
def drop(context: Context, invitation_id: int) -> Response:
    invitations.drop_invitation(context.db, context.actor, context.challenge, invitation_id)
    return context.done("The invitation is gone.")


@approved.post("/team/leave")
def leave(context: Context) -> Response:
    teams.leave(context.db, context.actor, context.challenge)
    return context.done("You have left the team.")


@approved.post("/paper")
@accepts(bodies.a_document)
def upload_paper(
    context: Context, file: UploadFile, title: Annotated[OptionalLine, Form()] = ""
) -> Response:
    papers.upload_paper(context.db, context.actor, context.challenge, title, file.file)
    return context.done("Your paper is in.")


@signed_in.get("/papers/{paper_id}/file")
def paper_file(context: Context, paper_id: int) -> Response:
    return send_file(context, papers.paper_file(context.db, context.actor, paper_id))
