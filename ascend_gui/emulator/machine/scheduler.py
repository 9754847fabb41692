"""Cores take turns: one runs until it ends or must wait, then the next. The order is fixed, so a replay repeats.

A kernel is a plain function, which cannot stop halfway by itself. So each core runs in a greenlet.
"""

from collections import deque
from collections.abc import Callable, Iterable
from contextvars import copy_context
from typing import cast

import numpy as np
from greenlet import getcurrent, greenlet

from ascend_gui.jobs import Job


def take_turns(tasks: Iterable[Callable[[], None]]) -> Job[None]:
    turns = deque[tuple[greenlet, Callable[[], object] | None]]((greenlet(task), None) for task in tasks)
    total, skipped = len(turns), 0
    try:
        while turns:
            task, condition = turns[0]
            is_ready = not condition or bool(condition())
            if not is_ready and skipped < len(turns):
                turns.rotate(-1)
                skipped += 1
                continue
            with np.errstate(all="ignore"):
                if not task:
                    task.gr_context = copy_context()  # where NumPy 2 keeps its error state
                condition = task.switch(is_ready) if task else task.switch()
            turns[0], skipped = (task, condition), 0
            if task.dead:
                turns.popleft()
            yield 1 - len(turns) / total
    finally:
        for task, _condition in turns:
            if task:
                task.throw()  # so that its `finally` blocks run now


def pause() -> None:
    """Lets the job report its progress, or be cancelled. The same task goes on afterwards."""
    _scheduler().switch(None)


def wait_until(condition: Callable[[], object]) -> bool:
    """Lets the other tasks run until the condition holds. False if all of them wait, so that it never will."""
    return bool(condition() or _scheduler().switch(condition))


def give_way() -> None:
    """Lets each of the other tasks have a turn."""
    wait_until(iter((False, False, True)).__next__)


def _scheduler() -> greenlet:
    return cast(greenlet, getcurrent().parent)
