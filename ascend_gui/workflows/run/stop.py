"""A run that stops at a fault has no result, but what it did until then can still be stepped through."""

from typing import NamedTuple

from ascend_gui.emulator.machine.trace import Trace
from ascend_gui.errors import UserError
from ascend_gui.jobs import Job, T


class Stop(NamedTuple):
    message: str
    trace: Trace  # the instructions that led up to it


class RunStopped(UserError):
    trace: Trace


def keeping_steps(trace: Trace, run: Job[T]) -> Job[T]:
    try:
        return (yield from run)
    except UserError as error:
        stopped = RunStopped(str(error))
        stopped.trace = trace
        raise stopped from error


def or_stop(run: Job[T]) -> Job[T | Stop]:
    """For the job runner, which keeps nothing of an error but its message."""
    try:
        return (yield from run)
    except RunStopped as stopped:
        return Stop(str(stopped), stopped.trace)
