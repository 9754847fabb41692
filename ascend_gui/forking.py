"""Work on all cores, in the terminal. Threads gain less, as they wait for each other between NumPy's calls."""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from itertools import cycle
from typing import BinaryIO

from ascend_gui.jobs import T

_MOST_PROCESSES = 8
_is_allowed = ContextVar("forking", default=False)


@contextmanager
def forking_allowed() -> Iterator[None]:
    """Only a process of our own that has no window can be forked safely."""
    before = _is_allowed.set(True)
    try:
        yield
    finally:
        _is_allowed.reset(before)


def can_fork() -> bool:
    return _is_allowed.get() and sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


def in_forked_processes(work: Callable[[int], T], count: int, batch: int) -> Generator[T, None, None]:
    """`work(0)`, `work(1)` and so on, in order. The processes take `batch` numbers each, in turn.

    They share no lock, as those of a multiprocessing.Pool do, so any of them can end at any moment without a hang.
    """
    batches = [range(start, min(start + batch, count)) for start in range(0, count, batch)]
    processes = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES, len(batches))
    with ExitStack() as children:
        pipes = [children.enter_context(_child(work, batches[at::processes])) for at in range(processes)]
        for numbers, pipe in zip(batches, cycle(pipes)):
            try:
                results = pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):  # it was killed, or met an error, which then comes again here
                results = map(work, numbers)
            yield from results


@contextmanager
def _child(work: Callable[[int], object], batches: list[range]) -> Iterator[BinaryIO]:
    """Gives the pipe that brings a list of results for each batch."""
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as incoming, os.fdopen(writing, "wb") as outgoing:
        if not (child := os.fork()):
            try:
                incoming.close()  # so that a write fails if the parent is gone
                _is_allowed.set(False)
                for numbers in batches:
                    pickle.dump([*map(work, numbers)], outgoing)
                    outgoing.flush()
            finally:
                os._exit(0)
        try:
            outgoing.close()
            yield incoming
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
