"""Long work is a generator: it yields the share that is done, returns its result, and stops when closed."""

from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Job: TypeAlias = Generator[float, None, T]


def finish(job: Job[T], progress: Callable[[float], object] = lambda share: None) -> T:
    """Run a job to its end. An exception from `progress` cancels it."""
    with closing(job):
        while True:
            try:
                share = next(job)
            except StopIteration as end:
                result: T = end.value
                return result
            progress(share)


def stage(job: Job[T], start: float, end: float) -> Job[T]:
    """A job as the part of a larger one that lies between two shares."""
    with closing(job):
        while True:
            try:
                share = next(job)
            except StopIteration as stop:
                result: T = stop.value
                return result
            yield start + share * (end - start)
