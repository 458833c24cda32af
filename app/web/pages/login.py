"""Registering, logging in, and getting back in."""

from http import HTTPStatus
from typing import Annotated
from urllib.parse import quote

from fastapi import Form, Response

from app.accounts import address_change, links, login, recovery, registration
from app.core.text import Email
from app.web.http.access import Access, routes
from app.web.http.context import Context, RequestContext
from app.web.http.fields import RawText

public = routes(Access.PUBLIC)


@public.get("/register")
def registration_form(context: Context) -> Response:
    return context.page("account/register.html")


@public.post("/register")
def register(context: Context, form: Annotated[registration.Registration, Form()]) -> Response:
    registration.register(context.db, form, context.client)
    return context.done(to="/check-your-mail")


@public.get("/check-your-mail")
def check_your_mail(context: Context) -> Response:
    return context.page("account/mail_sent.html")


@public.get("/verify/{secret}")
def verification_form(context: Context, secret: str) -> Response:
    return _link_page(context, "verify", secret, "account/verify.html")


def _link_page(
    context: RequestContext, purpose: links.Link, secret: str, template: str
) -> Response:
    if links.is_live(context.db, purpose, secret):
        return context.page(template)
    return context.page("account/dead_link.html", HTTPStatus.GONE, purpose=purpose)


@public.post("/verify/{secret}")
def verify(context: Context, secret: str, password: RawText) -> Response:
    email = registration.verify_address(context.db, secret, password)
    return _log_in(context, email, password, "/dashboard", "Your address is confirmed.")


@public.get("/verify/address/{secret}")
def new_address_form(context: Context, secret: str) -> Response:
    return _link_page(context, "address", secret, "account/new_address.html")


@public.post("/verify/address/{secret}")
def confirm_new_address(context: Context, secret: str, password: RawText) -> Response:
    address_change.confirm_change(context.db, secret, password)
    return context.done("Your address is changed.", "/account" if context.actor.id else "/login")


@public.get("/login")
def login_form(context: Context, next: str = "/dashboard") -> Response:
    return context.page("account/login.html", next=next)


@public.post("/login")
def log_in(
    context: Context, email: RawText, password: RawText, next: RawText = "/dashboard"
) -> Response:
    return _log_in(context, email, password, next)


def _log_in(
    context: RequestContext, email: str, password: str, target: str, notice: str = ""
) -> Response:
    started = login.log_in(context.db, email, password, context.client, context.cookie("device"))
    context.set_cookie("device", started.device_token)
    if started.needs_code:
        context.set_cookie("pending_login", started.secret)
        return context.done(to=f"/login/code?next={quote(target)}")
    return _enter(context, started.secret, target, notice)


def _enter(context: RequestContext, session: str, target: str, notice: str = "") -> Response:
    if context.actor.id:
        login.log_out(context.db, context.cookie("session"))
    context.set_cookie("session", session)
    return context.done(notice, target)


@public.get("/login/code")
def code_form(context: Context, next: str = "/dashboard") -> Response:
    return _start_again(context, next) or context.page("account/code.html", next=next)


def _start_again(context: RequestContext, target: str) -> Response | None:
    """Leads back to the password if the time for the code has run out."""
    if login.is_waiting_for_code(context.db, context.cookie("pending_login")):
        return None
    if context.actor.id and not context.cookie("pending_login"):
        return context.done(to=target)
    notice = "This login has timed out. Start again with your password."
    return context.done(notice, f"/login?next={quote(target)}")


@public.post("/login/code")
def give_code(context: Context, code: RawText, next: RawText = "/dashboard") -> Response:
    if way_back := _start_again(context, next):
        return way_back
    session = login.finish_login(context.db, context.cookie("pending_login"), code)
    context.set_cookie("pending_login", "")
    return _enter(context, session, next)


@public.post("/logout")
def log_out(context: Context) -> Response:
    if context.actor.id:
        login.log_out(context.db, context.cookie("session"))
    context.set_cookie("session", "")
    context.set_cookie("preview", "")
    context.set_cookie("forms", "")
    return context.done("You are logged out.", "/")


@public.get("/reset")
def reset_request_form(context: Context) -> Response:
    return context.page("account/reset_request.html")


@public.post("/reset")
def request_reset(context: Context, email: Annotated[Email, Form()]) -> Response:
    recovery.request_reset(context.db, email, context.client)
    return context.done(to="/check-your-mail")


@public.get("/reset/{secret}")
def reset_form(context: Context, secret: str) -> Response:
    return _link_page(context, "reset", secret, "account/reset.html")


@public.post("/reset/{secret}")
def reset(context: Context, secret: str, password: RawText) -> Response:
    recovery.reset_password(context.db, secret, password)
    return context.done("Your password is set. Log in with it.", "/login")
