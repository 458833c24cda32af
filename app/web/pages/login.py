"""Registering, logging in, and getting back in."""

from typing import Annotated
from urllib.parse import quote

from fastapi import Form, Response

from app.accounts import login, recovery, registration
from app.core.text import Email
from app.web.access import Access, routes
from app.web.fields import Typed
from app.web.visit import Visit, Visiting

public = routes(Access.PUBLIC)


@public.get("/register")
def registration_form(visit: Visiting) -> Response:
    return visit.page("account/register.html")


@public.post("/register")
def register(visit: Visiting, form: Annotated[registration.Registration, Form()]) -> Response:
    registration.register(visit.db, form, visit.client)
    return visit.done(to="/check-your-mail")


@public.get("/check-your-mail")
def check_your_mail(visit: Visiting) -> Response:
    return visit.page("account/mail_sent.html")


@public.get("/verify/{secret}")
def verification_form(visit: Visiting) -> Response:
    return visit.page("account/verify.html")


@public.post("/verify/{secret}")
def verify(visit: Visiting, secret: str, password: Typed) -> Response:
    email = registration.verify_address(visit.db, secret, password)
    return _log_in(visit, email, password, "/dashboard", "Your address is confirmed.")


@public.get("/login")
def login_form(visit: Visiting, next: str = "/dashboard") -> Response:
    return visit.page("account/login.html", next=next)


@public.post("/login")
def log_in(visit: Visiting, email: Typed, password: Typed, next: Typed = "/dashboard") -> Response:
    return _log_in(visit, email, password, next)


def _log_in(visit: Visit, email: str, password: str, target: str, notice: str = "") -> Response:
    started = login.log_in(visit.db, email, password, visit.client)
    if started.needs_code:
        visit.set_cookie("half_login", started.secret)
        return visit.done(to=f"/login/code?next={quote(target)}")
    return _enter(visit, started.secret, target, notice)


def _enter(visit: Visit, session: str, target: str, notice: str = "") -> Response:
    if visit.actor.id:
        login.log_out(visit.db, visit.cookie("session"))
    visit.set_cookie("session", session)
    return visit.done(notice, target)


@public.get("/login/code")
def code_form(visit: Visiting, next: str = "/dashboard") -> Response:
    return visit.page("account/code.html", next=next)


@public.post("/login/code")
def give_code(visit: Visiting, code: Typed, next: Typed = "/dashboard") -> Response:
    session = login.finish_login(visit.db, visit.cookie("half_login"), code)
    visit.set_cookie("half_login", "")
    return _enter(visit, session, next)


@public.post("/logout")
def log_out(visit: Visiting) -> Response:
    if visit.actor.id:
        login.log_out(visit.db, visit.cookie("session"))
    visit.set_cookie("session", "")
    visit.set_cookie("preview", "")
    return visit.done("You are logged out.", "/")


@public.get("/reset")
def reset_request_form(visit: Visiting) -> Response:
    return visit.page("account/reset_request.html")


@public.post("/reset")
def request_reset(visit: Visiting, email: Annotated[Email, Form()]) -> Response:
    recovery.request_reset(visit.db, email, visit.client)
    return visit.done(to="/check-your-mail")


@public.get("/reset/{secret}")
def reset_form(visit: Visiting) -> Response:
    return visit.page("account/reset.html")


@public.post("/reset/{secret}")
def reset(visit: Visiting, secret: str, password: Typed) -> Response:
    recovery.reset_password(visit.db, secret, password)
    return visit.done("Your password is set. Log in with it.", "/login")
