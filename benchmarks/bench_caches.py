"""What each of the portal's caches is worth: a server with it, and one without. Needs `wrk`."""

import psutil

from benchmarks.harness import Row, duration, seconds_of
from benchmarks.leaderboard_load import USERS, reload_during_uploads
from benchmarks.population import API, connection, population, upload

_OWN_LOGINS = """
from app.web.http import access, response_cache

async def get(self, request, build, shared=response_cache.ResponseCache.get):
    context = access.RequestContext(request)
    with context.db:
        await access.run_in_threadpool(access.actor_for, context.db, *context.credential)
    return await shared(self, request, build)

response_cache.ResponseCache.get = get
"""
_NO_RESPONSES = """
from app.web.http.response_cache import ResponseCache
ResponseCache.get = lambda self, request, build: build(request)
"""
_NO_VALUES = """
from app.core.cache import Cache
Cache.get = lambda self, site, key, build, revision=0: build()
"""
_PAGES_WITHOUT = {
    "one query for all recent logins": _OWN_LOGINS,
    "the response cache": _NO_RESPONSES,
    "any cache": _NO_RESPONSES + _NO_VALUES,
}
_UPLOADS = 40

NEEDS = ["wrk"]


def measure():
    with population() as people:
        tokens = iter(people.add_people(USERS, entries=1) + people.add_people(2 * _UPLOADS))
        uploads, sessions = (
            ((each, people.predictions()) for each in tokens),
            people.sessions(USERS),
        )

        def page_seconds(change=""):
            with people.server(change) as server:
                load = reload_during_uploads(server, sessions, uploads)
            return load.cpu_seconds / load.pages

        def upload_seconds(change=""):
            with people.server(change) as server, connection(server) as http:
                worker = psutil.Process(server.process.pid)
                upload(http, *next(uploads)).raise_for_status()
                start = sum(worker.cpu_times()[:2])
                for _ in range(_UPLOADS):
                    upload(http, *next(uploads)).raise_for_status()
                return (sum(worker.cpu_times()[:2]) - start) / _UPLOADS

        ours = page_seconds()
        for what, change in _PAGES_WITHOUT.items():
            yield _row(f"a leaderboard page, with and without {what}", ours, page_seconds(change))
        what = "an upload, with and without cached labels and manifests"
        yield _row(what, upload_seconds(), upload_seconds(_NO_VALUES))

        def sample_seconds(change=""):
            with people.server(change) as server, connection(server, reader) as http:
                return min(seconds_of(lambda: http.get(f"{API}/sample")) for _ in range(20))

        reader = people.portal.person("reader")
        what = "the sample submission, with and without its cache"
        yield _row(what, sample_seconds(), sample_seconds(_NO_VALUES))


def _row(what, ours, plain):
    return Row(f"Time of {what}", duration(ours), duration(plain), f"{plain / ours:.1f}x")
