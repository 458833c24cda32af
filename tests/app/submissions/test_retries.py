"""A call that is sent again after its deadline spends nothing in the next phase."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx2

import scorer
from tests.app.teams.steps import set_phase
from tests.harness.data import emotions
from tests.harness.portal import BENCHMARK, CLOSES
from tests.harness.servers import serving


def test_a_retry_gets_the_earlier_result_unless_it_names_the_new_phase(contest):
    person = contest.person("a")
    first = person.scored(emotions(1))
    contest.now = BENCHMARK
    retry = person.submit(emotions(1))
    assert (retry.status_code, retry.json()["id"], person.attempts_left()) == (200, first["id"], 2)
    named = person.scored(emotions(1), params={"phase": "benchmark"})
    assert person.submit(emotions(1)).json()["id"] == named["id"]
    assert person.scored(emotions(2))["phase"] == "benchmark"
    assert contest.person("b").scored(emotions(1))["phase"] == "benchmark"


def test_a_retry_waits_for_a_first_try_that_is_still_being_scored(contest, monkeypatch):
    set_phase(contest, "benchmark", opens_at=CLOSES, test_release_at=CLOSES)
    person, score = contest.person("a"), scorer.score
    is_scoring, has_retry_ended = threading.Event(), threading.Event()

    def slow_once(*arguments, **options):
        monkeypatch.setattr(scorer, "score", score)
        is_scoring.set()
        has_retry_ended.wait(1.5)
        return score(*arguments, **options)

    with serving(contest.app) as url, ThreadPoolExecutor(1) as pool:

        def send():
            return httpx2.post(
                f"{url}/api/v1/challenges/fera2011/tracks/emotion/submissions",
                files={"file": ("p.zip", emotions(1))},
                headers={"Authorization": f"Bearer {person.token}"},
                timeout=60,
                trust_env=False,
            )

        monkeypatch.setattr(scorer, "score", slow_once)
        first = pool.submit(send)
        assert is_scoring.wait(30)
        contest.now = CLOSES + timedelta(seconds=1)
        retry = send()
        has_retry_ended.set()
        assert (first.result().status_code, retry.status_code) == (201, 200)
    assert person.attempts_left() == 2
