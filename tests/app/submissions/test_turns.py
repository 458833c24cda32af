"""Large uploads take turns, while other requests go on."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2

import scorer
from app.submissions import checking
from tests.harness.data import emotions
from tests.harness.servers import serving

TRACK = "/api/v1/challenges/fera2011/tracks/emotion"


def test_two_large_uploads_are_worked_on_at_a_time(portal, monkeypatch):
    a, b, c = (portal.person(handle) for handle in "abc")
    draft = c.do("/c/fera2011/tracks/emotion/submit", {"file": ("p.zip", emotions(3))}).url.path
    entered, go_on = threading.Semaphore(0), threading.Event()

    def held(function):
        def wait_then_call(*arguments, **options):
            entered.release()
            assert go_on.wait(30)
            return function(*arguments, **options)

        return wait_then_call

    monkeypatch.setattr(checking, "_LARGE_UPLOAD", 0)
    for name in ("read_predictions", "score"):
        monkeypatch.setattr(scorer, name, held(getattr(scorer, name)))
    with serving(portal.app) as url, ThreadPoolExecutor(3) as pool:

        def post(person, path, **options):
            token, cookies = {"Authorization": f"Bearer {person.token}"}, dict(person.http.cookies)
            with httpx2.Client(headers=token, cookies=cookies, timeout=60, trust_env=False) as http:
                return http.post(url + path, **options).status_code

        replies = [
            pool.submit(post, a, f"{TRACK}/submissions", files={"file": ("p.zip", emotions(1))}),
            pool.submit(post, b, f"{TRACK}/check", files={"file": ("p.zip", emotions(2))}),
            pool.submit(post, c, draft, data={"_csrf": c.csrf_token}),
        ]
        try:
            assert entered.acquire(timeout=30) and entered.acquire(timeout=30)
            assert post(a, "/api/v1/challenges/fera2011/team", json={"name": "Team"}) == 200
            assert not entered.acquire(timeout=0.5)
        finally:
            go_on.set()
        assert [reply.result() for reply in replies] == [201, 200, 303]
