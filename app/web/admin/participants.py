"""A challenge's participants: their attempts and their teams."""

from typing import Annotated

from fastapi import Form, Response

from app.catalogue.rounds import get_round, rounds_of
from app.challenges.participants import describe_participant, list_participants
from app.core.text import Paragraph
from app.eula.review import agreements_of
from app.submissions.attempts import grant_attempt, quota_of
from app.teams import teams
from app.web.http.access import Access, routes
from app.web.http.context import Context

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/participants")


@organiser.get("")
def search(context: Context, q: str = "", page: int = 1) -> Response:
    rows = list_participants(context.db, context.actor, context.challenge, q, page)
    return context.page("admin/participants.html", challenge=context.challenge, rows=rows, q=q)


@organiser.get("/{user_id}")
def participant(context: Context, user_id: int) -> Response:
    db, actor, challenge = context.db, context.actor, context.challenge
    described = describe_participant(db, actor, challenge, user_id)
    agreements = agreements_of(db, actor, user_id)
    rounds = rounds_of(db, actor, challenge.slug)
    return context.page(
        "admin/participant.html",
        challenge=challenge,
        participant=described,
        agreements=[each for each in agreements if each.challenge_id == challenge.id],
        teams=[team for team in teams.teams_of(db, user_id) if team.challenge_id == challenge.id],
        quotas=[(round_, quota_of(db, user_id, round_)) for round_ in rounds],
    )


@organiser.post("/{user_id}/grant")
def grant(
    context: Context,
    user_id: int,
    round: Annotated[str, Form(pattern=r"^[\w-]+/[\w-]+$")],
    reason: Annotated[Paragraph, Form()],
) -> Response:
    db, actor, challenge = context.db, context.actor, context.challenge
    describe_participant(db, actor, challenge, user_id)
    track, phase = round.split("/")
    grant_attempt(db, actor, get_round(db, actor, challenge.slug, track, phase), user_id, reason)
    return context.done("One more attempt is granted.")


@organiser.post("/{user_id}/teams/{team_id}/remove")
def remove_from_team(context: Context, user_id: int, team_id: int) -> Response:
    teams.remove_member(context.db, context.actor, team_id, user_id)
    return context.done("The account is no longer in that team.")
