"""Long work is a generator: it yields the share that is done, returns its result, and stops when closed."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import islice
from threading import Timer
from typing import TypeAlias, TypeVar

from ascend_gui.termination import TimeUp, end_time
from ascend_gui.tuning import keep_freed_memory

_MOST_THREADS = 6  # more only queue for the interpreter lock
_MOST_PROGRAMS = 4  # a compiler takes hundreds of megabytes
_SOON_SECONDS = 0.01
Item = TypeVar("Item")
T = TypeVar("T")
Job: TypeAlias = Generator[float, None, T]


def run_job(job: Job[T], progress: Callable[[float], object] = lambda share: None) -> T:
    """Run a job to its end. An exception from `progress` cancels it."""
    keep_freed_memory()
    with closing(job):
        while True:
            try:
                share = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            try:
                progress(share)
            except TimeUp:  # it is meant for the job, which can say where the user's code was
                Timer(_SOON_SECONDS, end_time).start()


def subjob(job: Job[T], start: float, end: float) -> Job[T]:
    """Run a job as part of a larger one. Its progress is scaled to lie between `start` and `end`."""
    with closing(job):
        while True:
            try:
                share = next(job)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield start + share * (end - start)


def side_by_side(jobs: Sequence[Job[T]]) -> Job[list[T]]:
    """For jobs that wait for other programs: one runs on each core. The first error in their order is raised."""
    ends, results = [Future[T]() for _job in jobs], list[T]()
    with ExitStack() as open_jobs:
        pairs = [(open_jobs.enter_context(closing(job)), end) for job, end in zip(jobs, ends, strict=True)]
        while len(results) < len(jobs):
            if ends[len(results)].done():
                results.append(ends[len(results)].result())
                continue
            running = (pair for pair in pairs if not pair[1].done())
            for job, end in islice(running, min(os.cpu_count() or 1, _MOST_PROGRAMS)):
                try:
                    next(job)
                except StopIteration as stop:
                    end.set_result(stop.value)
                except Exception as error:
                    end.set_exception(error)
            yield len(results) / len(jobs)
    return results


def in_parallel(work: Callable[[Item], T], items: Sequence[Item]) -> Generator[T, None, None]:
    """Results in order, from a thread per core. Only a few items are ahead, so closing it stops at once."""
    if len(items) < 2:
        yield from map(work, items)
        return
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    ahead: deque[Future[T]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            ahead.append(pool.submit(work, item))
            if len(ahead) > 2 * threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
