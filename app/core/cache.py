"""A cache that is bounded by bytes and builds each value once, however many threads ask."""

import gc
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np

T = TypeVar("T")
MIB = 2**20
# What a key and its bookkeeping are taken to cost, so that empty values cannot pile up.
_OVERHEAD = 1024


class _Item(NamedTuple):
    value: Any
    revision: int
    size: int


def deep_size(value: object) -> int:
    """Adds up the bytes of a value and of all the data that it refers to."""
    total, seen, waiting = 0, set(), [value]
    while waiting:
        each = waiting.pop()
        if id(each) in seen or isinstance(each, type | ModuleType | FunctionType):
            continue
        seen.add(id(each))
        total += sys.getsizeof(each)
        if isinstance(each, np.ndarray):
            waiting.append(each.base)  # a view's own size leaves out its data
        else:
            waiting += gc.get_referents(each)
    return total


class LruCache:
    """Drops the values used longest ago. The newest stays, even if it alone is over the limit."""

    def __init__(self, limit: int = 128 * MIB) -> None:
        self.limit, self.size = limit, 0
        self._items: OrderedDict[Hashable, _Item] = OrderedDict()
        self._builders: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def get(
        self,
        key: Hashable,
        build: Callable[[], T],
        revision: int = 0,
        size_of: Callable[[T], int] = deep_size,
    ) -> T:
        """Gives the value for `key`, and builds it if it is missing or older than `revision`.

        While it is built, only those who ask for the same key wait.
        """
        with self._lock:
            if item := self._fresh(key, revision):
                return cast(T, item.value)
            builder = self._builders.setdefault(key, threading.Lock())
        with builder:
            with self._lock:
                if item := self._fresh(key, revision):
                    return cast(T, item.value)
            value = build()
            self._keep(key, _Item(value, revision, size_of(value) + _OVERHEAD))
            return value

    def peek(self, key: Hashable) -> Any:
        """Gives the value for `key` however old it is, or None."""
        item = self._items.get(key)
        return item.value if item else None

    def _fresh(self, key: Hashable, revision: int) -> _Item | None:
        item = self._items.get(key)
        if not item or item.revision < revision:
            return None
        self._items.move_to_end(key)
        return item

    def _keep(self, key: Hashable, item: _Item) -> None:
        with self._lock:
            if replaced := self._items.pop(key, None):
                self.size -= replaced.size
            self._items[key] = item
            self.size += item.size
            while self.size > self.limit and len(self._items) > 1:
                self.size -= self._items.popitem(last=False)[1].size
