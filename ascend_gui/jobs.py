"""Long work is a generator: it yields the share that is done, returns its result, and stops when closed."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from functools import cache
from typing import TypeAlias, TypeVar

_MOST_THREADS = 6  # more only queue for the interpreter lock
Item = TypeVar("Item")
T = TypeVar("T")
Job: TypeAlias = Generator[float, None, T]


def run_job(job: Job[T], progress: Callable[[float], object] = lambda share: None) -> T:
    """Run a job to its end. An exception from `progress` cancels it."""
    _keep_freed_memory()
    with closing(job):
        while True:
            try:
                share = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            progress(share)


@cache
def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large it keeps smaller ones, which spares temporaries their page faults."""
    bytes(30 << 20)


def subjob(job: Job[T], start: float, end: float) -> Job[T]:
    """A job as the part of a larger one that lies between two shares."""
    with closing(job):
        while True:
            try:
                share = next(job)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield start + share * (end - start)


def in_parallel(work: Callable[[Item], T], items: Sequence[Item]) -> Generator[T, None, None]:
    """Results in order, from a thread per core. Only a few items are ahead, so closing it stops at once."""
    if len(items) < 2:
        yield from map(work, items)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    ahead: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
