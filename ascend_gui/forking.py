"""Work on all cores, in the terminal. Threads gain less, as they wait for each other between NumPy's calls."""

import os
import signal
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from ascend_gui.jobs import T

_MOST_PROCESSES = 8
_is_allowed = ContextVar("forking", default=False)
_work: Callable[[int], Any]  # of a child process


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
    """`work(0)`, `work(1)` and so on, in order. A process takes `batch` numbers at a time."""
    import multiprocessing

    processes = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)
    with multiprocessing.get_context("fork").Pool(processes, _start_child, (work,)) as pool:
        yield from pool.imap(_do, range(count), batch)


def _start_child(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    _is_allowed.set(False)
    for number in (signal.SIGINT, signal.SIGHUP):  # the parent ends its children
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_details: sys.exit())  # which releases the pool's locks


def _do(number: int) -> Any:
    return _work(number)
