"""The cache keeps to its bytes, and one slow value holds up nobody else."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from app.core.cache import MIB, LruCache, deep_size


def test_the_values_used_longest_ago_go_first():
    cache = LruCache(3 * MIB + MIB // 2)
    for key in "abca":
        cache.get(key, lambda: bytes(MIB))
    cache.get("d", lambda: bytes(MIB))
    assert [key for key in "abcd" if cache.peek(key)] == ["a", "c", "d"]
    cache.get("huge", lambda: bytes(9 * MIB))
    assert [key for key in ("a", "c", "d", "huge") if cache.peek(key)] == ["huge"]


def test_a_newer_revision_builds_again_and_is_counted_once():
    cache = LruCache()
    assert cache.get("key", lambda: "old", revision=1) == "old"
    size = cache.size
    assert cache.get("key", lambda: "new", revision=2) == "new"
    assert cache.get("key", lambda: "older", revision=1) == "new"
    assert cache.size == size


def test_arrays_inside_objects_are_counted_once():
    class Holder:
        def __init__(self):
            self.whole = np.zeros(MIB, np.uint8)
            self.parts = {"view": self.whole[1:], "read": np.frombuffer(bytes(MIB), np.uint8)}

    assert 2 * MIB < deep_size(Holder()) < 2.1 * MIB


def test_only_those_who_want_the_same_key_wait():
    cache, builds = LruCache(), []
    has_started, may_finish = threading.Event(), threading.Event()

    def slow():
        builds.append("slow")
        has_started.set()
        assert may_finish.wait(30)
        return "slow"

    with ThreadPoolExecutor(4) as pool:
        waiting = [pool.submit(cache.get, "slow", slow) for _ in range(3)]
        assert has_started.wait(30)
        assert pool.submit(cache.get, "quick", lambda: "quick").result(10) == "quick"
        may_finish.set()
        assert [each.result() for each in waiting] == ["slow"] * 3
    assert builds == ["slow"]
