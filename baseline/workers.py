"""Spreading work over cores or a Dask cluster, with a progress bar."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import cv2
from joblib import Parallel, delayed, parallel_config
from rich.console import Console
from rich.progress import track
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    jobs: int = 1  # -1 uses every core.
    progress: bool = False

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], title: str = ""
    ) -> list[Result]:
        """Results in the order of `items`. A title shows a progress bar."""
        jobs = self.jobs if len(items) > 1 else 1
        parallel = Parallel(jobs, return_as="generator", max_nbytes=None)
        results = parallel(delayed(_on_one_thread)(function, item) for item in items)
        return list(self._shown(results, len(items), title))

    def track(self, items: Sequence[Item], title: str) -> Iterable[Item]:
        """A progress bar for a loop that runs in this process."""
        return self._shown(items, len(items), title)

    def _shown(self, items: Iterable[Item], count: int, title: str) -> Iterable[Item]:
        if not (self.progress and title and count):
            return items
        return track(items, f"{title:<32}", count, console=Console(stderr=True))


ALONE = Workers()


@contextmanager
def cluster(scheduler: str, progress: bool = False) -> Iterator[Workers]:
    """The workers of a Dask scheduler. They must see the videos and the cache at our paths."""
    from distributed import Client

    with Client(scheduler), parallel_config(backend="dask"):  # type: ignore[no-untyped-call]
        yield Workers(-1, progress)


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums split over threads round differently, which would tie results to `--jobs`."""
    cv2.setNumThreads(1)
    with _thread_pools().limit(limits=1):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _on_one_thread(function: Callable[[Item], Result], item: Item) -> Result:
    with one_thread():
        return function(item)
