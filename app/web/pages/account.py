"""A user's own account."""

from typing import Annotated

import segno
from fastapi import Form, Response

from app.accounts import address_change, authenticator, recovery, tokens
from app.accounts.management import describe_account
from app.accounts.registration import Profile, update_profile
from app.core.text import Email, Line
from app.operations.erasure import delete_account
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext
from app.web.http.fields import RawText

signed_in = routes(Access.SIGNED_IN, "/account")


@signed_in.get("")
def account(context: Context) -> Response:
    db, actor = context.db, context.actor
    return context.page(
        "account/account.html",
        account=describe_account(db, actor, actor.user_id),
        profile=_stored_profile(context),
        tokens=tokens.list_own(db, actor, "api"),
        sessions=tokens.list_own(db, actor, "session", context.cookie("session")),
    )


def _stored_profile(context: RequestContext) -> dict[str, str]:
    stored = describe_account(context.db, context.actor, context.actor.user_id)
    return {field: getattr(stored, field) for field in Profile.model_fields}


@signed_in.post("/profile")
def save_profile(context: Context, profile: Annotated[Profile, Form()]) -> Response:
    update_profile(context.db, context.actor, profile)
    return context.done("Your profile is saved.")


@signed_in.post("/address")
def change_address(
    context: Context, email: Annotated[Email, Form()], password: RawText
) -> Response:
    address_change.request_change(context.db, context.actor, email, password)
    return context.done(to="/check-your-mail")


@signed_in.post("/password")
def change_password(context: Context, current: RawText, password: RawText) -> Response:
    context.set_cookie(
        "session", recovery.change_password(context.db, context.actor, current, password)
    )
    return context.done("Your password is changed, and your other sessions have ended.")


@signed_in.post("/tokens")
def create_token(context: Context, label: Annotated[Line, Form()]) -> Response:
    token = tokens.create_token(context.db, context.actor, context.actor.user_id, label)
    return context.page("account/token.html", token=token)


@signed_in.post("/credentials/{credential_id}/revoke")
def revoke(context: Context, credential_id: int) -> Response:
    tokens.revoke_own(context.db, context.actor, credential_id)
    return context.done("Revoked.")


@signed_in.get("/two-step")
def two_step_form(context: Context) -> Response:
    if describe_account(context.db, context.actor, context.actor.user_id).has_authenticator:
        return context.done("Two-step login is already on.", "/account")
    secret = authenticator.proposed_secret(context.cookie("session"))
    code = segno.make(authenticator.provisioning_uri(context.db, context.actor, secret))
    image = code.svg_data_uri(scale=4, light="#fff")
    return context.page("account/two_step.html", secret=secret, image=image)


@signed_in.post("/two-step")
def enable_two_step(context: Context, code: RawText, password: RawText) -> Response:
    secret = authenticator.proposed_secret(context.cookie("session"))
    codes, session = authenticator.enable(context.db, context.actor, secret, code, password)
    context.set_cookie("session", session)
    return context.page("account/recovery_codes.html", codes=codes)


@signed_in.post("/two-step/off")
def disable_two_step(context: Context, password: RawText) -> Response:
    authenticator.disable_own(context.db, context.actor, password)
    return context.done("Two-step login is off. Log in again.", "/login")


@signed_in.post("/delete")
def delete(context: Context, password: RawText) -> Response:
    delete_account(context.db, context.actor, context.actor.user_id, password)
    context.set_cookie("session", "")
    context.set_cookie("forms", "")
    return context.done("Your account is deleted.", "/")
