"""A user's own account."""

from typing import Annotated

import segno
from fastapi import Form, Response

from app.accounts import authenticator, recovery, tokens
from app.accounts.management import describe_account
from app.accounts.registration import Profile, update_profile
from app.core.text import Line
from app.organising.erasure import delete_account
from app.web.access import Access, routes
from app.web.fields import Typed
from app.web.visit import Visiting

signed_in = routes(Access.SIGNED_IN, "/account")


@signed_in.get("")
def account(visit: Visiting) -> Response:
    db, actor = visit.db, visit.actor
    return visit.page(
        "account/account.html",
        account=describe_account(db, actor, actor.user_id),
        tokens=tokens.list_own(db, actor, "api"),
        sessions=tokens.list_own(db, actor, "session"),
    )


@signed_in.post("/profile")
def save_profile(visit: Visiting, profile: Annotated[Profile, Form()]) -> Response:
    update_profile(visit.db, visit.actor, profile)
    return visit.done("Your profile is saved.")


@signed_in.post("/password")
def change_password(visit: Visiting, current: Typed, password: Typed) -> Response:
    visit.set_cookie("session", recovery.change_password(visit.db, visit.actor, current, password))
    return visit.done("Your password is changed, and your other sessions have ended.")


@signed_in.post("/tokens")
def create_token(visit: Visiting, label: Annotated[Line, Form()]) -> Response:
    token = tokens.create_token(visit.db, visit.actor, visit.actor.user_id, label)
    return visit.page("account/token.html", token=token)


@signed_in.post("/credentials/{credential_id}/revoke")
def revoke(visit: Visiting, credential_id: int) -> Response:
    tokens.revoke_own(visit.db, visit.actor, credential_id)
    return visit.done("Revoked.")


@signed_in.get("/two-step")
def two_step_form(visit: Visiting) -> Response:
    if describe_account(visit.db, visit.actor, visit.actor.user_id).has_authenticator:
        return visit.done("Two-step login is already on.", "/account")
    secret = authenticator.proposed_secret(visit.cookie("session"))
    code = segno.make(authenticator.provisioning_uri(visit.db, visit.actor, secret))
    image = code.svg_data_uri(scale=4, light="#fff")
    return visit.page("account/two_step.html", secret=secret, image=image)


@signed_in.post("/two-step")
def enable_two_step(visit: Visiting, code: Typed, password: Typed) -> Response:
    secret = authenticator.proposed_secret(visit.cookie("session"))
    codes, session = authenticator.enable(visit.db, visit.actor, secret, code, password)
    visit.set_cookie("session", session)
    return visit.page("account/recovery_codes.html", codes=codes)


@signed_in.post("/two-step/off")
def disable_two_step(visit: Visiting, password: Typed) -> Response:
    authenticator.disable_own(visit.db, visit.actor, password)
    return visit.done("Two-step login is off. Log in again.", "/login")


@signed_in.post("/delete")
def delete(visit: Visiting, password: Typed) -> Response:
    delete_account(visit.db, visit.actor, visit.actor.user_id, password)
    visit.set_cookie("session", "")
    return visit.done("Your account is deleted.", "/")
