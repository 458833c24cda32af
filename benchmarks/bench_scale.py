"""Every GET route, the usual writes and the commands, at real size and at ten times that.

Real size is 200 entrants with two AU submissions each and 5,000 audit rows. Every request comes
after a write, so that no cached reply answers it. Run as a module, it lists all that it timed.
"""

import re
import statistics
from functools import partial

from sqlalchemy import insert

from app.audit.log import AuditEvent
from benchmarks.harness import Row, duration, seconds_of
from benchmarks.population import API, connection, population, send_form, upload
from tests.harness.data import PDF
from tests.harness.portal import PASSWORD
from tests.harness.servers import fera

PLACES = {
    "slug": "fera2011",
    "track": "au",
    "phase": "benchmark",
    "split": "train",
    "table": "classes",
    "form": "csv",
    "name": "portal.css",
}
FILTERS = [
    "/admin/submissions?duplicates=1",
    "/admin/audit?q=entrant1",
    "/admin/accounts?q=entrant",
]


def timings():
    """For each job, its seconds at real size and at ten times that."""
    found = {}
    with population() as people:
        owner, organiser = people.portal.person("owner", approved=False), people.portal.organiser()
        owner.do("/c/fera2011/eula", {"file": ("s.pdf", PDF)}, version=1)
        organiser.do("/admin/agreements/1/approved")
        organiser.do("/admin/c/fera2011/pages", title="Rules", body="Text")
        owner.scored(people.predictions(), "au")
        owner.do("/c/fera2011/tracks/au/submit", {"file": ("p.zip", people.predictions())})
        owner.do("/c/fera2011/paper", {"file": ("p.pdf", PDF)}, title="Paper")
        for more in (200, 1800):
            people.add_people(more, entries=2)
            with people.portal.site.session() as db, db.writing():
                event = {"at": db.now, "action": "data.downloaded", "detail": "", "actor_id": 1}
                db.execute(insert(AuditEvent), [event] * (22 * more))
            with people.server() as server:
                for name, seconds in (
                    *_requests(people, server, owner, organiser),
                    *_commands(people, server, owner),
                ):
                    found.setdefault(name, []).append(seconds)
    return found


def _median_after_writes(people, job):
    times = []
    for _ in range(3):
        with people.portal.site.session() as db, db.writing():
            pass
        times.append(seconds_of(job))
    return statistics.median(times)


def _requests(people, server, owner, organiser):
    patterns = [route.path for route in people.portal.app.routes if "GET" in route.methods]
    with connection(server, owner) as mine, connection(server, organiser) as theirs:
        for pattern in [path for path in patterns if path != "/metrics"] + FILTERS:
            path = re.sub(r"{(\w+)}", lambda m: PLACES.get(m[1], "1"), pattern)
            http = theirs if path.startswith("/admin") else mine
            assert http.get(path).status_code in (200, 303), path
            yield f"GET {path}", _median_after_writes(people, lambda h=http, p=path: h.get(p))
        fresh = [(token, people.predictions()) for token in people.add_people(3)]
        file = {"file": ("au.zip", people.predictions())}
        login = {"email": owner.email, "password": PASSWORD}
        guest = people.portal.guest()
        guest.get("/login")
        writes = {
            "POST /submissions": lambda: upload(mine, *fresh.pop()).raise_for_status(),
            "POST /check": lambda: mine.post(f"{API}/check", files=file).raise_for_status(),
            "POST /login": lambda: send_form(connection(server, guest), guest, "/login", **login),
        }
        for name, job in writes.items():
            yield name, _median_after_writes(people, job)


def _commands(people, server, owner):
    folder = people.portal.folder
    (folder / "au.zip").write_bytes(people.predictions())
    environment = people.portal.environment | {"FERA_URL": server.url, "FERA_TOKEN": owner.token}
    for command in (
        "--help",
        "status",
        "leaderboard au",
        "download --out downloads",
        "admin import dataset",
        f"admin token {owner.email}",
        "admin backup backup.zip",
        "admin verify",
    ):
        run = partial(fera, *command.split(), environment=environment, cwd=folder)
        name = re.match(r"(admin )?\S+", command)[0]
        yield f"fera {name}", seconds_of(lambda run=run: run().check_returncode())


def measure():
    found = timings()
    requests = {name: times for name, times in found.items() if not name.startswith("fera")}
    typical = [statistics.median(times[size] for times in requests.values()) for size in (0, 1)]
    shown = {f"The median of {len(requests)} pages and API calls": typical}
    shown |= {
        f"`{name}`": requests[name] for name in sorted(requests, key=lambda n: -requests[n][1])[:3]
    }
    shown |= {f"`{name}`": times for name, times in found.items() if name not in requests}
    for name, (real, tenfold) in shown.items():
        yield Row(f"{name}, real size / ten times", f"{duration(real)} / {duration(tenfold)}")


if __name__ == "__main__":
    for name, times in sorted(timings().items(), key=lambda item: -item[1][1]):
        print(*(f"{duration(seconds):>10}" for seconds in times), name)
