"""Finding accounts and acting on them."""

from typing import Annotated

from fastapi import Form, Response

from app.accounts import authenticator, management, recovery
from app.challenges.catalogue import get_challenge, list_challenges
from app.core.text import Paragraph, Slug
from app.datasets.rounds import get_round, rounds_of
from app.eula import review
from app.organising.erasure import delete_account
from app.submissions import teams
from app.submissions.attempts import allowance_of, grant_attempt
from app.web.access import Access, routes
from app.web.fields import Typed
from app.web.visit import Visiting

organiser = routes(Access.ORGANISER, "/admin/accounts")


@organiser.get("")
def search(visit: Visiting, q: str = "", unverified: bool = False, page: int = 1) -> Response:
    rows = management.search_accounts(visit.db, visit.actor, q, unverified, page)
    return visit.page("admin/accounts.html", rows=rows, q=q, unverified=unverified)


@organiser.get("/{user_id}")
def account(visit: Visiting, user_id: int) -> Response:
    db, actor = visit.db, visit.actor
    described, challenges = (
        management.describe_account(db, actor, user_id),
        list_challenges(db, actor),
    )
    rounds = [round_ for each in challenges for round_ in rounds_of(db, actor, each.slug)]
    return visit.page(
        "admin/account.html",
        account=described,
        challenges=challenges,
        agreements=review.agreements_of(db, actor, user_id),
        teams=teams.teams_of(db, user_id),
        allowances=[(round_, allowance_of(db, user_id, round_)) for round_ in rounds],
    )


@organiser.post("/{user_id}/change/{change}")
def change(visit: Visiting, user_id: int, change: management.Change) -> Response:
    management.change_account(visit.db, visit.actor, user_id, change)
    return visit.done("The account is updated.")


@organiser.post("/{user_id}/reset-link")
def reset_link(visit: Visiting, user_id: int) -> Response:
    link = recovery.issue_reset_link(visit.db, visit.actor, user_id)
    return visit.page("admin/reset_link.html", reset_link=link, user_id=user_id)


@organiser.post("/{user_id}/two-step-off")
def two_step_off(visit: Visiting, user_id: int) -> Response:
    authenticator.disable_for(visit.db, visit.actor, user_id)
    return visit.done("Two-step login is off for this account.")


@organiser.post("/{user_id}/paper-eula")
def paper_eula(visit: Visiting, user_id: int, challenge: Annotated[Slug, Form()]) -> Response:
    db, actor = visit.db, visit.actor
    review.approve_on_paper(db, actor, get_challenge(db, actor, challenge), user_id)
    return visit.done("The EULA is recorded as approved.")


@organiser.post("/{user_id}/grant")
def grant(
    visit: Visiting,
    user_id: int,
    round: Annotated[str, Form(pattern=r"^[\w-]+/\w+/[\w-]+$")],
    reason: Annotated[Paragraph, Form()],
) -> Response:
    slug, track, phase = round.split("/")
    round_ = get_round(visit.db, visit.actor, slug, track, phase)
    grant_attempt(visit.db, visit.actor, round_, user_id, reason)
    return visit.done("One more attempt is granted.")


@organiser.post("/{user_id}/teams/{team_id}/remove")
def remove_from_team(visit: Visiting, user_id: int, team_id: int) -> Response:
    teams.remove_member(visit.db, visit.actor, team_id, user_id)
    return visit.done("The account is no longer in that team.")


@organiser.post("/{user_id}/delete")
def delete(visit: Visiting, user_id: int, password: Typed) -> Response:
    delete_account(visit.db, visit.actor, user_id, password)
    return visit.done("The account is deleted.", "/admin/accounts")
