"""How long work says how far it has come."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
# Called with the step's title, the items done and the items in all. It may raise to stop the work.
Progress = Callable[[str, int, int], None]
_BATCH = 64


def unreported(step: str, done: int, total: int) -> None:
    """Stands in where nobody watches."""


def reported(items: Sequence[Item], step: str, progress: Progress) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(step, done, len(items))
        yield item


def in_threads(
    work: Callable[[Item], Outcome], items: Sequence[Item], step: str, progress: Progress
) -> Iterator[tuple[Item, Outcome]]:
    """Yields each item with its outcome, in order. Only a batch at a time is handed out."""
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for start in range(0, len(items), _BATCH):
            batch = items[start : start + _BATCH]
            progress(step, start, len(items))
            for done, pair in enumerate(zip(batch, pool.map(work, batch), strict=True), start + 1):
                yield pair
                progress(step, done, len(items))
