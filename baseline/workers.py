"""Spreading work over cores or a Dask cluster, with a progress bar."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

import cv2
from joblib import Parallel, delayed, parallel_config
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn
from threadpoolctl import ThreadpoolController

from baseline.errors import BaselineError

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    jobs: int = 1  # -1 uses every core.
    progress: bool = False

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], title: str = ""
    ) -> list[Result]:
        """Give the results in the order of `items`. A title shows a progress bar."""
        jobs = self.jobs if len(items) > 1 else 1
        parallel = Parallel(jobs, return_as="generator", max_nbytes=None)
        results = parallel(delayed(_on_one_thread)(function, item) for item in items)
        return list(self._shown(results, len(items), title))

    def attempt(
        self, function: Callable[[Item], Result], items: Sequence[Item], title: str = ""
    ) -> list[Result | BaselineError]:
        """Work like `map`, but give a refused item's error as its result."""
        return self.map(partial(_attempt, function), items, title)

    def track(self, items: Sequence[Item], title: str) -> Iterable[Item]:
        """Show a progress bar for a loop that runs in this process."""
        return self._shown(items, len(items), title)

    def _shown(self, items: Iterable[Item], count: int, title: str) -> Iterator[Item]:
        if not (self.progress and title and count):
            yield from items
            return
        console = Console(stderr=True)
        bar = BarColumn(max(1, min(40, console.width - 44)))  # The figures come first.
        clock = TimeRemainingColumn(compact=True, elapsed_when_finished=True)
        with Progress(f"{title:<30}", bar, TaskProgressColumn(), clock, console=console) as shown:
            yield from shown.track(items, count)


ALONE = Workers()


@contextmanager
def cluster(scheduler: str, progress: bool = False) -> Iterator[Workers]:
    """Use the workers of a Dask scheduler. They must see the videos and the cache at our paths."""
    from distributed import Client

    try:
        client = Client(scheduler)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise BaselineError(
            f"No Dask scheduler answers at {scheduler}: {error}. "
            "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
        ) from error
    with client, parallel_config(backend="dask"):
        yield Workers(-1, progress)


@contextmanager
def one_thread() -> Iterator[None]:
    """Work on one thread, as sums split over threads would tie results to `--jobs`."""
    cv2.setNumThreads(1)
    with _thread_pools().limit(limits=1):
        yield


@cache
def _thread_pools() -> ThreadpoolController:
    """Find the thread pools. Only libraries that are loaded by the first call are known."""
    return ThreadpoolController()


def _attempt(function: Callable[[Item], Result], item: Item) -> Result | BaselineError:
    try:
        return function(item)
    except BaselineError as error:
        return error


def _on_one_thread(function: Callable[[Item], Result], item: Item) -> Result:
    with one_thread():
        return function(item)
