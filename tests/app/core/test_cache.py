"""The cache keeps to its bytes, and one slow value holds up nobody else."""

import threading
from concurrent.futures import ThreadPoolExecutor

from app.core.cache import MIB, Cache


class Site:
    """The cache only tells sites apart."""


SITE = Site()


def test_the_values_used_longest_ago_go_first():
    cache = Cache(len, 3 * MIB + MIB // 2)
    for key in "abcad":
        cache.get(SITE, key, lambda: bytes(MIB))
    assert [key for key in "abcd" if cache.peek(SITE, key)] == ["a", "c", "d"]
    cache.get(SITE, "huge", lambda: bytes(9 * MIB))
    assert [key for key in ("a", "c", "d", "huge") if cache.peek(SITE, key)] == ["huge"]


def test_a_newer_revision_or_another_site_builds_again():
    cache = Cache(len)
    assert cache.get(SITE, "key", lambda: "old", revision=1) == "old"
    assert cache.get(SITE, "key", lambda: "new", revision=2) == "new"
    assert cache.get(SITE, "key", lambda: "older", revision=1) == "new"
    assert cache.get(Site(), "key", lambda: "its own") == "its own"


def test_only_those_who_want_the_same_key_wait():
    cache, builds = Cache(len), []
    has_started, may_finish = threading.Event(), threading.Event()

    def slow():
        builds.append("slow")
        has_started.set()
        assert may_finish.wait(30)
        return "slow"

    with ThreadPoolExecutor(4) as pool:
        waiting = [pool.submit(cache.get, SITE, "slow", slow) for _ in range(3)]
        assert has_started.wait(30)
        assert pool.submit(cache.get, SITE, "quick", lambda: "quick").result(10) == "quick"
        may_finish.set()
        assert [each.result() for each in waiting] == ["slow"] * 3
    assert builds == ["slow"]
