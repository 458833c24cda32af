"""Every route and portal command, at real size, with ten times the people and the frames.

Real size is 200 entrants with two AU submissions each, 4,600 test frames and 5,000 audit rows.
The phase has a private part, which only adds work. Run as a module, it lists all that it timed.
"""

import copy
import re
import statistics
import time
from collections import defaultdict

from sqlalchemy import insert

from app.models.audit import AuditEvent
from benchmarks.bench_parts import DEADLINE
from benchmarks.harness import Row, duration, seconds_of
from benchmarks.population import connection, population
from benchmarks.writes import DOCUMENT, send_every_write
from tests.app.parts.steps import edit_phase
from tests.app.web.busy_portal import clips_and_sheet
from tests.harness.portal import PASSWORD, text_of
from tests.harness.servers import fera

# Entrants, and how many times longer the videos are.
SIZES = ((200, 1), (2000, 1), (200, 10))
PLACES = {
    "slug": "fera2011",
    "track": "au",
    "track_slug": "mood",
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
    """For each job, its seconds at each size."""
    found = defaultdict(list)
    for entrants, stretch in SIZES:
        with population(stretch=stretch) as people:
            owner, organiser = _fill(people, entrants)
            with people.server() as server:
                for name, seconds in (
                    *_reads(people, server, owner, organiser),
                    *_commands(people, server, owner),
                    *_writes(people, server, organiser),
                ):
                    found[name].append(seconds)
    return found


def _fill(people, entrants):
    """The owner has the first record of each kind."""
    edit_phase(
        people.portal, "benchmark", private_part="on", closes_at=DEADLINE, leaderboard="public"
    )
    owner, organiser = people.portal.person("owner", approved=False), people.portal.organiser()
    owner.do("/c/fera2011/eula", DOCUMENT, version=1)
    organiser.do("/admin/agreements/1/approved")
    organiser.do("/admin/c/fera2011/pages", title="Rules", body="Text")
    owner.scored(people.predictions(), "au")
    owner.do("/c/fera2011/tracks/au/submit", {"file": ("p.zip", people.predictions())})
    owner.do("/c/fera2011/paper", DOCUMENT, title="Paper")
    organiser.do("/admin/c/fera2011/prepare", clips_and_sheet())
    organiser.do("/admin/c/fera2011/extras/files", DOCUMENT)
    people.add_people(entrants, entries=2)
    with people.portal.site.session() as db, db.writing():
        event = {"at": db.now, "action": "data.downloaded", "detail": "", "actor_id": 1}
        db.execute(insert(AuditEvent), [event] * (22 * entrants))
    return owner, organiser


def _reads(people, server, owner, organiser):
    """Each comes after a write, so that no cached reply answers it."""
    patterns = [route.path for route in people.portal.app.routes if "GET" in route.methods]
    with connection(server, owner) as mine, connection(server, organiser) as theirs:
        for pattern in [path for path in patterns if path != "/metrics"] + FILTERS:
            path = re.sub(r"{(\w+)}", lambda m: PLACES.get(m[1], "1"), pattern)
            http, times = theirs if path.startswith("/admin") else mine, []
            assert http.get(path).status_code in (200, 303, 410), path
            for _ in range(3):
                with people.portal.site.session() as db, db.writing():
                    pass
                times.append(seconds_of(lambda http=http, path=path: http.get(path)))
            yield f"GET {pattern}", statistics.median(times)


def _writes(people, server, organiser):
    """The slowest call of each route. A job that outlasts its request counts only until then."""
    routes = [route for route in people.portal.app.routes if "GET" not in route.methods]
    slowest = defaultdict(float)

    def note_start(request):
        request.extensions["start"] = time.perf_counter()

    def note_end(response):
        request, path = response.request, response.request.url.path
        response.read()
        seconds = time.perf_counter() - request.extensions["start"]
        assert not response.is_error or "_confirmed" in response.text, (path, text_of(response))
        here = [r for r in routes if request.method in r.methods and r.path_regex.match(path)]
        if here:
            name = f"{request.method} {here[0].path}"
            slowest[name] = max(slowest[name], seconds)

    def connect(person):
        remote = copy.copy(person)
        remote.http = connection(server)
        remote.http.cookies, remote.http.follow_redirects = person.http.cookies, True
        remote.http.event_hooks = {"request": [note_start], "response": [note_end]}
        return remote

    send_every_write(people, connect, connect(organiser))
    missed = {f"{method} {route.path}" for route in routes for method in route.methods}
    assert not missed - slowest.keys(), missed - slowest.keys()
    return slowest.items()


def _commands(people, server, owner):
    folder = people.portal.folder
    (folder / "au.zip").write_bytes(people.predictions())
    environment = people.portal.environment | {"FERA_URL": server.url, "FERA_TOKEN": owner.token}
    environment |= {"HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    for command in (
        "--help",
        f"login {server.url} --token {owner.token}",
        "status",
        "leaderboard au",
        "download --out downloads",
        "submit au au.zip --yes",
        "choose 1",
        "admin export --site site",
        "admin export --tables tables",
        "admin export --archive archive.zip",
        "admin import dataset --yes",
        "admin user add added@example.org --password-stdin",
        "admin user rescue added@example.org",
        "admin approve added@example.org",
        "admin token added@example.org",
        "admin backup backup.zip",
        "admin verify",
        "admin sweep --yes",
        "admin restore backup.zip",
    ):
        elsewhere = {"FERA_DATA_DIR": str(folder / "restored")} if "restore" in command else {}
        start = time.perf_counter()
        ran = fera(
            *command.split(), environment=environment | elsewhere, stdin=PASSWORD, cwd=folder
        )
        assert ran.returncode == 0, ran.stderr
        name = re.match(r"(admin )?(user |export )?\S+", command)[0]
        yield f"fera {name}", time.perf_counter() - start


def measure():
    found = timings()
    for kind, pattern in (
        ("pages and API reads", "GET"),
        ("forms and API writes", "POST|PUT|PATCH|DELETE"),
        ("client commands", "fera (?!admin)"),
        ("`fera admin` commands", "fera admin"),
    ):
        jobs = {name: times for name, times in found.items() if re.match(pattern, name)}
        typical = [statistics.median(size) for size in zip(*jobs.values(), strict=True)]
        shown = {f"The median of {len(jobs)} {kind}": typical}
        for name in sorted(jobs, key=lambda name: -max(jobs[name]))[:3]:
            shown[f"`{name}`"] = jobs[name]
        for name, times in shown.items():
            yield Row(f"{name}, at three sizes", " / ".join(map(duration, times)))


if __name__ == "__main__":
    for name, times in sorted(timings().items(), key=lambda item: -max(item[1])):
        print(*(f"{duration(seconds):>10}" for seconds in times), name)
