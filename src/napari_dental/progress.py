"""How long work reports its progress, and how it is stopped."""

import os
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much is done, and the total.

It may raise `Cancelled`.
"""

# Each thread holds a decoded photo, which is 150 MB at 48 megapixels.
THREADS = min(os.cpu_count() or 1, 4)


class Cancelled(Exception):
    """Raised from a progress callback to stop the work that called it."""


def silent(doing: str, done: int, total: int) -> None:
    """The progress callback of a caller that shows no progress."""


def track(items: Collection[Item], progress: Progress, doing: str) -> Iterator[Item]:
    """Yield `items`, reporting progress between them."""
    for done, item in enumerate(items):
        progress(doing, done, len(items))
        yield item
    progress(doing, len(items), len(items))


def in_threads(
    work: Callable[[Item], Result],
    items: Collection[Item],
    progress: Progress,
    doing: str,
) -> Iterator[Result]:
    """Yield ``work(item)`` in order. Only a few run ahead, so memory stays level."""
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[Result]] = deque()
        for item in track(items, progress, doing):
            running.append(pool.submit(work, item))
            if len(running) > THREADS:
                yield running.popleft().result()
        for future in running:
            yield future.result()
