"""Every route, tried as everyone."""

import copy
import re
from types import ModuleType

import pytest
from fastapi import APIRouter

from app.core.actor import Actor
from app.operations.tables import METADATA
from app.web import application
from app.web.http.access import GuardedRoute
from tests.deployment.populate import rows_of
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
    r"GET .*/tracks/{track}/(leaderboard|exports/.*)|GET .*/all-tracks.*": EVERYONE,
    r"POST /submissions/{submission_id}/code": ORGANISER,
    r"\w+ /drafts/.*|POST /account/credentials/.*": {"owner"},
    r"POST /submissions/.*/(disqualified|reinstated)": ORGANISER,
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
    "decision": "approved",
    "change": "verify",
}
FIELDS = {"title": "T", "body": "B", "name": "N", "email": "other@example.org", "version": "1"}
FIELDS |= {"ids": "1", "reason": "R", "round": "emotion/benchmark"}
FIELDS |= {"slug": "new", "text": "T", "url": "https://example.org", "score": "0.5", "label": "L"}
FIELDS |= {"institution": "I", "country": "C", "opens_at": "2020-01-01T00:00", "short_name": "new"}
QUERY = "?public=true&checked=false&published=true&start=abaw-va"
# Most routes accept these fields. The others refuse them, but only after letting their sender in.
REFUSED_INSIDE = {
    # It has no valid secret, password or code.
    r"GET .*{secret}": 410,
    r"GET /login/code": 401,
    r"POST /(login.*|register|.*{secret}|account/(address|password|two-step.*))": 422,
    r"POST /(account|admin/accounts/{user_id})/delete": 422,
    # It lacks the files, or the name that confirms a removal.
    r"POST /admin/c/{slug}/(data|data/{track_slug}|prepare|extras/files|remove)": 422,
    # It names a split that is not a training or validation split.
    r"POST .*/splits/{split}/remove": 422,
    # The new dates overlap the present phase's.
    r"POST .*/phases/new": 422,
    # The record is in no state for it.
    r"POST .*/(choose|unchoose)": 409,
    r"POST /admin/agreements/.*|POST /c/{slug}/eula|POST /account/paper-eulas/.*": 409,
    r"POST .*/(phases/{phase}/(finalise|delete)|aside|organisers.*|give-up|reinstated)": 409,
    r"\w+ .*/team/(invitations|leave|name|rename)|(DELETE|PATCH) .*/team": 409,
}


def call(person, method, path):
    is_upload = path.endswith(("/submit", "/check", "/submissions", "/references"))
    files = {"file": ("f", emotions(3) if is_upload else PDF)}
    takes_files = is_upload or (path.endswith(("/paper", "fera2011/eula")) and "admin" not in path)
    if path.startswith(("/api/", "/metrics")):
        body = {"files": files, "data": FIELDS} if takes_files else {"json": FIELDS}
        return person.api(method, path, **(body if method != "GET" else {}))
    if method == "GET":
        return person.get(path, follow_redirects=False)
    return person.post(path + QUERY, files if takes_files else None, follow=False, **FIELDS)


def status_of(response):
    """Counts a redirect to the login as 401, and any other as 200."""
    if not response.is_redirect:
        return response.status_code
    return 401 if response.headers["location"].startswith("/login?next=") else 200


class Rewinder:
    """Undoes each request, so that everyone tries a route on the very same records."""

    def __init__(self, portal, people, monkeypatch):
        self.portal, self.people = portal, people
        self.rows, self.revision = rows_of(portal), portal.site.revision()
        self.cookies = {
            role: copy.deepcopy(each.http.cookies.jar._cookies) for role, each in people.items()
        }
        monkeypatch.setattr(portal.site.store, "delete", lambda key: None)
        monkeypatch.setattr(Actor, "require_confirmed", lambda *_: None)

    def call(self, role, method, path):
        """Returns the status, and whether anything but the bookkeeping was changed."""
        status = status_of(call(self.people[role], method, path))
        self.people[role].http.cookies.jar._cookies = copy.deepcopy(self.cookies[role])
        has_changed = self.portal.site.revision() != self.revision
        if has_changed or (method != "GET" and status < 400):
            self._put_rows_back()
        return status, has_changed

    def _put_rows_back(self):
        tables = [table for table in METADATA.sorted_tables if table.name != "revision"]
        with self.portal.site.session() as db, db.writing():
            for table in reversed(tables):
                db.execute(table.delete())
            for table in tables:
                if rows := self.rows[table.name]:
                    db.execute(table.insert(), [row._asdict() for row in rows])
        self.revision = self.portal.site.revision()


def test_every_route_as_everyone(portal, cast, monkeypatch):
    """A 404 keeps somebody out only because the same request works for those who get in."""
    people, ids = cast
    rewinder, faults = Rewinder(portal, people, monkeypatch), []
    assert len(portal.app.routes) > 100
    for route in portal.app.routes:
        assert isinstance(route, GuardedRoute), f"{route.path} declares no access rule"
        (method,) = route.methods
        name = f"{method} {route.path}"
        allowed = next(who for rule, who in WHO_GETS_IN.items() if re.fullmatch(rule, name))
        path = re.sub(r"{(\w+)}", lambda m: str((PLACES | ids).get(m[1], 1)), route.path)
        inside = [status for rule, status in REFUSED_INSIDE.items() if re.fullmatch(rule, name)]
        for role in ROLES:
            status, has_changed = rewinder.call(role, method, path)
            if role in allowed:
                is_right = status in (200, 201, 204, *inside)
            else:
                is_guest = role == "anonymous" or not allowed
                is_right = status in ((401,) if is_guest else (403, 404)) and not has_changed
            if not is_right:
                faults.append(f"{name} as {role}: {status}")
    assert not faults, "\n".join(faults)


def test_the_organiser_of_another_challenge_finds_nothing_of_this_one(cast):
    people, _ = cast
    for page in ("agreements?state=approved", "submissions", "audit", "audit.csv"):
        assert "owner@example.org" in people["organiser"].text(f"/admin/{page}"), page
        assert "owner@example.org" not in people["rival"].text(f"/admin/{page}"), page
    assert "/admin/c/fera2011" not in people["rival"].get("/admin").text
    assert people["rival"].scored(emotions(4))["feedback"] == "classes"


def test_an_id_from_this_challenge_opens_nothing_under_the_address_of_another(
    portal, cast, monkeypatch
):
    people, ids = cast
    rewinder = Rewinder(portal, people, monkeypatch)
    routes = [r for r in portal.app.routes if re.match(r"/admin/c/{slug}/.*_id}", r.path)]
    assert len(routes) > 10
    places = PLACES | ids | {"slug": "rival"}
    # These find that nothing of the kind is waiting in that challenge.
    other_refusals = {"aside": 409, "take-back": 409}
    for route in routes:
        path = re.sub(r"{(\w+)}", lambda m: str(places.get(m[1], 1)), route.path)
        refusal = other_refusals.get(path.rpartition("/")[2], 404)
        if "/organisers/" in path:
            refusal = 403  # only administrators remove one
        assert rewinder.call("rival", min(route.methods), path) == (refusal, False), route.path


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
    assert status_of(response) == 401
    assert not read


@pytest.mark.parametrize(
    "path",
    ["/c/a%00b", "/submissions/99999999999999999999", "/admin/audit?q=%00", "/admin/accounts/-1"],
)
def test_odd_addresses_are_not_found(portal, path):
    assert portal.organiser().get(path).status_code == 404
