"""Many small jobs on all cores. Threads do not help them, since they spend their time in Python and not in NumPy."""

import os
import signal
import sys
from collections.abc import Callable, Generator
from typing import Any

from ascend_gui.jobs import T

_MOST_PROCESSES, _BATCH = 8, 32
_work: Callable[[int], Any]  # of a child process


def can_fork() -> bool:
    return sys.platform == "linux" and len(os.sched_getaffinity(0)) > 1


def in_forked_processes(work: Callable[[int], T], count: int) -> Generator[T, None, None]:
    """`work(0)`, `work(1)` and so on, in order. Only for a process with no other threads, as in the terminal."""
    import multiprocessing

    processes = min(len(os.sched_getaffinity(0)), _MOST_PROCESSES)
    with multiprocessing.get_context("fork").Pool(processes, _start_child, (work,)) as pool:
        yield from pool.imap(_do, range(count), _BATCH)


def _start_child(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    for number in (signal.SIGINT, signal.SIGHUP):  # the parent ends its children
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_details: sys.exit())  # which releases the pool's locks


def _do(number: int) -> Any:
    return _work(number)
