"""Every route, tried as everyone."""

import re
from types import ModuleType

import pytest
from fastapi import APIRouter

from app.web import application
from app.web.http.access import GuardedRoute
from tests.harness.data import PDF, emotions

# A rival organises another challenge, and is an approved participant in this one.
ROLES = ("anonymous", "pending", "revoked", "other", "rival", "owner", "organiser", "admin")
EVERYONE, SIGNED_IN, APPROVED = set(ROLES), set(ROLES[1:]), set(ROLES[3:])
ORGANISER = {"organiser", "admin"}
OWNER = {"owner"} | ORGANISER
# Written apart from the routes' own declarations, which it checks. The first match counts.
WHO_GETS_IN = {
    r"\w+ /admin/(accounts|mail|files|new).*|POST /admin/c/{slug}/organisers.*": {"admin"},
    r"\w+ /admin/c/{slug}/(copy|remove)": {"admin"},
    r"GET /admin(/agreements|/submissions|/audit|/audit.csv)?": ORGANISER | {"rival"},
    r"\w+ /admin.*": ORGANISER,
    r"GET /metrics": set(),
    r"\w+ /(healthz|readyz|static/.*|openapi.json|docs|register|check-your-mail|)": EVERYONE,
    r"\w+ /(login|logout|verify|reset)(/.*)?": EVERYONE,
    r"GET /c/{slug}(/format|/posts/.*|/eula|/eula/download|/leaderboard)?": EVERYONE,
    r"GET .*/tracks/{track}/(leaderboard|exports/.*)": EVERYONE,
    r"\w+ /drafts/.*|POST /account/credentials/.*": {"owner"},
    r"\w+ .*/submissions/{submission_id}.*|GET /(agreements|papers)/.*": OWNER,
    r"\w+ .*/team/invitations/{invitation_id}.*": {"owner"},
    r"\w+ /account.*|GET .*/(dashboard|me|status)|POST /c/{slug}/eula": SIGNED_IN,
    r"GET .*/team|GET .*/{slug}/extras.*": APPROVED,
    r"\w+ .*/{slug}/(team.*|paper)|POST .*/submissions": APPROVED - ORGANISER,
    r"\w+ .*/tracks/{track}/.*": APPROVED,
}
PLACES = {
    "slug": "fera2011",
    "track": "emotion",
    "track_slug": "mood",
    "test_set": "main",
    "phase": "benchmark",
    "split": "test",
    "table": "classes",
    "form": "csv",
    "name": "portal.css",
    "secret": "x",
    "status": "withdrawn",
    "decision": "approved",
    "change": "verify",
}
FIELDS = {"title": "T", "body": "B", "name": "N", "email": "other@example.org", "version": "1"}
FIELDS |= {"ids": "1", "reason": "R", "round": "emotion/benchmark"}
# Whoever got in would leave the next one nothing to guard. test_every_form.py sends these.
USED_UP = r"(POST|DELETE) .*(invitation_id.*|/preview|/delete|/remove|/take-back|/cancel|{job_id})$"


def call(person, method, path):
    is_upload = path.endswith(("/submit", "/check", "/submissions", "/references"))
    files = {"file": ("f", emotions(3) if is_upload else PDF)}
    takes_files = is_upload or (path.endswith(("/paper", "fera2011/eula")) and "admin" not in path)
    if path.startswith(("/api/", "/metrics")):
        body = {"files": files, "data": FIELDS} if takes_files else {"json": FIELDS}
        return person.api(method, path, **(body if method != "GET" else {}))
    if method == "GET":
        return person.get(path, follow_redirects=False)
    return person.post(path, files if takes_files else None, follow=False, **FIELDS)


def is_kept_out(response):
    to_login = response.headers.get("location", "").startswith("/login?next=")
    return to_login or response.status_code in (401, 403, 404)


def test_every_route_as_everyone(portal, cast):
    """Each route is tried by all who must be kept out, and then by all who get in."""
    people, ids = cast
    # Those that end a session or remove a record come last.
    ending = ("/delete", "/remove", "/published", "/preview", "/accept", "/drop", "/logout")
    routes = sorted(
        portal.app.routes,
        key=lambda r: ("GET" not in r.methods, [r.path.endswith(end) for end in ending[::-1]]),
    )
    assert len(routes) > 100
    faults = []
    for route in routes:
        assert isinstance(route, GuardedRoute), f"{route.path} declares no access rule"
        (method,) = route.methods
        name = f"{method} {route.path}"
        allowed = next(who for rule, who in WHO_GETS_IN.items() if re.fullmatch(rule, name))
        path = re.sub(r"{(\w+)}", lambda m: str((PLACES | ids).get(m[1], 1)), route.path)
        if re.search(USED_UP, name):
            roles = [role for role in ROLES if role not in allowed]
        else:
            roles = sorted(ROLES, key=lambda role: role in allowed)
        for role in roles:
            response = call(people[role], method, path)
            if response.status_code >= 500 or is_kept_out(response) == (role in allowed):
                faults.append(f"{name} as {role}: {response.status_code}")
    assert not faults, "\n".join(faults)


def test_the_organiser_of_another_challenge_finds_nothing_of_this_one(cast):
    people, _ = cast
    for page in ("agreements?state=approved", "submissions", "audit", "audit.csv"):
        assert "owner@example.org" in people["organiser"].text(f"/admin/{page}"), page
        assert "owner@example.org" not in people["rival"].text(f"/admin/{page}"), page
    assert "FERA 2011" not in people["rival"].text("/admin")
    assert people["rival"].scored(emotions(4))["feedback"] == "classes"


def test_an_id_from_this_challenge_opens_nothing_under_the_address_of_another(portal, cast):
    people, ids = cast
    routes = [r for r in portal.app.routes if re.match(r"/admin/c/{slug}/.*_id}", r.path)]
    assert len(routes) > 10
    places = PLACES | ids | {"slug": "rival"}
    for route in routes:
        path = re.sub(r"{(\w+)}", lambda m: str(places.get(m[1], 1)), route.path)
        response = call(people["rival"], min(route.methods), path)
        assert response.status_code in (403, 404, 409), (route.path, response.status_code)


def test_a_route_without_a_rule_stops_the_server(portal, monkeypatch):
    module = ModuleType("careless")
    module.router = APIRouter()
    module.router.get("/oops")(lambda: None)
    monkeypatch.setattr(application, "_route_modules", lambda: [module])
    with pytest.raises(TypeError, match="no access rule"):
        application.create_app(portal.site)


def test_forms_need_their_csrf_token_and_this_site(portal):
    person, profile = portal.person("a"), {"name": "X", "institution": "Y", "country": "Z"}
    assert person.http.post("/account/profile", data=profile).status_code == 403
    assert person.post("/account/profile", _csrf="wrong", **profile).status_code == 403
    person.http.headers["Sec-Fetch-Site"] = "cross-site"
    assert person.post("/account/profile", **profile).status_code == 403
    assert person.api("GET", "/api/v1/me").json()["name"] == "a"
    login = {"email": person.email, "password": "x"}
    assert portal.guest().http.post("/login", data=login).status_code == 403


def test_cookies_do_not_open_the_api_nor_tokens_the_pages(portal):
    person = portal.person("a")
    assert person.get("/api/v1/me").status_code == 401
    guest = portal.guest()
    assert (
        guest.get("/account", headers={"Authorization": f"Bearer {person.token}"}).url.path
        == "/login"
    )
    guest.http.cookies.set("fera_session", person.token)
    assert guest.get("/account").url.path == "/login"


@pytest.mark.parametrize(
    "path", ["/admin/c/fera2011/data", "/api/v1/challenges/fera2011/tracks/au/submissions"]
)
def test_a_body_is_not_read_before_its_sender_is_known(portal, path):
    read = []

    def body():
        read.append(True)
        yield bytes(1000)

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    response = portal.guest().http.post(
        path, content=body(), headers=headers, follow_redirects=False
    )
    assert is_kept_out(response)
    assert not read


@pytest.mark.parametrize(
    "path",
    ["/c/a%00b", "/submissions/99999999999999999999", "/admin/audit?q=%00", "/admin/accounts/-1"],
)
def test_odd_addresses_are_not_found(portal, path):
    assert portal.organiser().get(path).status_code == 404
