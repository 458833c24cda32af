"""Finding accounts and acting on them."""

from typing import Literal

from fastapi import Response

from app.accounts import authenticator, management, recovery
from app.challenges.lookup import list_challenges
from app.operations.erasure import delete_account
from app.roles import administrators, organisers
from app.web.http.access import Access, routes
from app.web.http.context import Context
from app.web.http.fields import RawText

admin = routes(Access.ADMIN, "/admin/accounts")


@admin.get("")
def search(context: Context, q: str = "", unverified: bool = False, page: int = 1) -> Response:
    rows = management.search_accounts(context.db, context.actor, q, unverified, page)
    return context.page("admin/accounts.html", rows=rows, q=q, unverified=unverified)


@admin.get("/{user_id}")
def account(context: Context, user_id: int) -> Response:
    db, actor = context.db, context.actor
    return context.page(
        "admin/account.html",
        account=management.describe_account(db, actor, user_id),
        challenges=list_challenges(db, actor),
        organised=organisers.organised_by_user(db, actor, user_id),
    )


@admin.post("/{user_id}/change/{change}")
def change(
    context: Context, user_id: int, change: Literal[management.Change, "promote", "demote"]
) -> Response:
    if change == "promote":
        administrators.promote(context.db, context.actor, user_id)
    elif change == "demote":
        administrators.demote(context.db, context.actor, user_id)
    else:
        user_id = management.change_account(context.db, context.actor, user_id, change)
    return context.done("The account is updated.", f"/admin/accounts/{user_id}")


@admin.post("/{user_id}/reset-link")
def reset_link(context: Context, user_id: int) -> Response:
    link = recovery.issue_reset_link(context.db, context.actor, user_id)
    return context.page("admin/reset_link.html", reset_link=link, user_id=user_id)


@admin.post("/{user_id}/two-step-off")
def two_step_off(context: Context, user_id: int) -> Response:
    authenticator.disable_for(context.db, context.actor, user_id)
    return context.done("Two-step login is off for this account.")


@admin.post("/{user_id}/delete")
def delete(context: Context, user_id: int, password: RawText) -> Response:
    delete_account(context.db, context.actor, user_id, password)
    return context.done("The account is deleted.", "/admin/accounts")
