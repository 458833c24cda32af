"""A bounded cache that builds each value once, however many threads ask."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

T = TypeVar("T")


class LruCache:
    def __init__(self, size: int = 32) -> None:
        self._size = size
        self._values: OrderedDict[Hashable, tuple[int, Any]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, build: Callable[[], T], revision: int = 0) -> T:
        """The value for `key`, rebuilt if it is older than `revision`."""
        with self._lock:
            if key not in self._values or self._values[key][0] < revision:
                self._values[key] = (revision, build())
            self._values.move_to_end(key)
            if len(self._values) > self._size:
                self._values.popitem(last=False)
            return cast(T, self._values[key][1])
