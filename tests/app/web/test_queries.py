"""No page's number of queries grows with its rows."""

import re

from sqlalchemy import event

from tests.app.web.test_access import PLACES
from tests.harness.data import PDF, emotions


def test_query_counts_do_not_grow(portal, cast):
    people, ids = cast
    admin, owner = people["admin"], people["owner"]
    patterns = [route.path for route in portal.app.routes if "GET" in route.methods]
    # These have no rows: they need a secret, or they count them all.
    patterns = [path for path in patterns if "{secret}" not in path and path != "/metrics"]
    # The public site has one more page for each announcement.
    patterns.remove("/admin/c/{slug}/site")
    places = PLACES | ids
    paths = [re.sub(r"{(\w+)}", lambda m: str(places.get(m[1], 1)), path) for path in patterns]
    statements = []

    @event.listens_for(portal.site.engine, "before_cursor_execute")
    def count(_connection, _cursor, statement, *_):
        # The archive streams its files one at a time, and a small file's bytes lie in its row.
        if not statement.startswith("SELECT files.content"):
            statements.append(statement)

    def counts_after_adding(numbers):
        for number in numbers:
            person = portal.person(f"p{number}", approved=False)
            person.do("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
            admin.do("/admin/c/fera2011/agreements/paper", email=person.email)
            person.scored(emotions(number))
            person.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Paper")
            admin.do("/admin/c/fera2011/announcements", title="News", body="Text")
        counts = {}
        for path in paths:
            statements.clear()
            reply = (admin if path.startswith("/admin") else owner).api("GET", path)
            assert reply.status_code == 200, path
            counts[path] = len(statements)
        return counts

    few, many = counts_after_adding(range(1)), counts_after_adding(range(1, 7))
    assert {path: (few[path], many[path]) for path in paths if many[path] > few[path]} == {}
    assert max(many.values()) > 5
