"""A cache that is bounded by bytes and builds each value once, however many threads ask."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary, WeakValueDictionary

from cachetools import LRUCache

from app.core.site import Site

Value = TypeVar("Value")
MIB = 2**20
# What a key and its bookkeeping are taken to cost, so that empty values cannot pile up.
_OVERHEAD = 1024


@dataclass(frozen=True)
class _Item(Generic[Value]):
    value: Value
    revision: int


class Cache(Generic[Value]):
    """Keeps each site's values apart, and drops those used longest ago.

    `size_of` estimates a value's bytes. The newest value stays, even if it is over the limit.
    """

    def __init__(self, size_of: Callable[[Value], int], limit: int = 128 * MIB) -> None:
        self._size_of, self._limit = size_of, limit
        self._sites: WeakKeyDictionary[Site, LRUCache[Hashable, _Item[Value]]] = WeakKeyDictionary()
        self._builders: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(
        self, site: Site, key: Hashable, build: Callable[[], Value], revision: int = 0
    ) -> Value:
        """Gives the value for `key`, and builds it if it is missing or older than `revision`.

        While it is built, only those who ask for the same key wait.
        """
        with self._lock:
            builder = self._builders.setdefault((site, key), threading.Lock())
        with builder:
            item = self._find(site, key)
            if not item or item.revision < revision:
                item = _Item(build(), revision)
                with self._lock:
                    self._items(site)[key] = item
            return item.value

    def peek(self, site: Site, key: Hashable) -> Value | None:
        """Gives the value for `key`, however old it is."""
        item = self._find(site, key)
        return item.value if item else None

    def _find(self, site: Site, key: Hashable) -> _Item[Value] | None:
        with self._lock:
            return self._items(site).get(key)

    def _items(self, site: Site) -> LRUCache[Hashable, _Item[Value]]:
        if site not in self._sites:
            self._sites[site] = LRUCache(self._limit, self._cost)
        return self._sites[site]

    def _cost(self, item: _Item[Value]) -> int:
        return min(self._size_of(item.value) + _OVERHEAD, self._limit)
