"""A challenge's participants: their attempts and their teams."""

from datetime import datetime
from typing import Annotated

from fastapi import Form, Response

from app.challenges.rounds import get_round, rounds_of
from app.core.actor import Actor
from app.core.text import Paragraph
from app.eula.paper import unclaimed_copies
from app.eula.review import agreements_of
from app.organising.participants import describe_participant, list_participants
from app.submissions import grants
from app.submissions.standing import standing_of
from app.teams import teams
from app.web.http.access import Access, routes
from app.web.http.context import Context

organiser = routes(Access.ORGANISER, "/admin/c/{slug}/participants")


@organiser.get("")
def search(context: Context, q: str = "", page: int = 1) -> Response:
    rows = list_participants(context.db, context.actor, context.challenge, q, page)
    copies = unclaimed_copies(context.db, context.actor, context.challenge)
    return context.page(
        "admin/participants.html", challenge=context.challenge, rows=rows, q=q, copies=copies
    )


@organiser.get("/{user_id}")
def participant(context: Context, user_id: int) -> Response:
    db, actor, challenge = context.db, context.actor, context.challenge
    described = describe_participant(db, actor, challenge, user_id)
    agreements = agreements_of(db, actor, user_id)
    rounds = rounds_of(db, actor, challenge.slug)
    standings = {round_.id: standing_of(db, Actor(user_id), round_) for round_ in rounds}
    granted = grants.grants_of(db, actor, challenge, user_id)
    return context.page(
        "admin/participant.html",
        challenge=challenge,
        participant=described,
        agreements=[each for each in agreements if each.challenge_id == challenge.id],
        teams=[team for team in teams.teams_of(db, user_id) if team.challenge_id == challenge.id],
        standings=list(standings.values()),
        granted=[
            (each, standings[each.round_id]) for each in granted if each.round_id in standings
        ],
    )


@organiser.post("/{user_id}/grant")
def grant(
    context: Context,
    user_id: int,
    round: Annotated[str, Form(pattern=r"^[\w-]+/[\w-]+$")],
    reason: Annotated[Paragraph, Form()],
    ends_at: Annotated[datetime | None, Form()] = None,
) -> Response:
    db, actor, challenge = context.db, context.actor, context.challenge
    describe_participant(db, actor, challenge, user_id)
    track, phase = round.split("/")
    round_ = get_round(db, actor, challenge.slug, track, phase)
    grants.grant_attempt(db, actor, round_, user_id, reason, ends_at)
    return context.done("One more attempt is granted.")


@organiser.post("/{user_id}/grants/{grant_id}/take-back")
def take_back(context: Context, user_id: int, grant_id: int) -> Response:
    grants.take_back(context.db, context.actor, context.challenge, user_id, grant_id)
    return context.done("The attempt is taken back.")


@organiser.post("/{user_id}/teams/{team_id}/remove")
def remove_from_team(context: Context, user_id: int, team_id: int) -> Response:
    teams.remove_member(context.db, context.actor, context.challenge, team_id, user_id)
    return context.done("The account is no longer in that team.")
